# Check linear regression models: snakemake --configfile study.yaml

from lmdiag_steps.workflow.pipeline import Pipeline

pipeline = Pipeline(workflow, config)


include: "workflows/datasets.smk"
include: "workflows/models.smk"
include: "workflows/study.smk"


onstart:
    pipeline.start()


onerror:
    pipeline.finish()


onsuccess:
    pipeline.finish()


# It has no output, so it prints the verdicts and applies the gate on a cached rerun too.
rule all:
    default_target: True
    input:
        pipeline.summary_receipt,
        # Snakemake remakes a missing file only if a job that must run asks for it.
        pipeline.inputs("summarise"),
        pipeline.figures(report),
    retries: 0
    localrule: True
    run:
        pipeline.conclude()
