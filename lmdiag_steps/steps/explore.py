"""Views of the data and of the fitted curve, apart from any verdict."""

from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.exploring import effects, references, relations, surface, variables
from lmdiag_steps.steps.exploring.scene import Scene
from lmdiag_steps.steps.output import Output


def run(context: Context, out: Output) -> None:
    scene = Scene(context, out)
    pair = surface.choose_pair(scene)
    variables.write(scene)
    relations.write(scene)
    if pair:
        surface.write_surface(scene, *pair)
        surface.write_coplots(scene, *pair)
    effects.write(scene)
    references.write(scene)
    scene.save_notes()
