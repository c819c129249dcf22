# One rule for each step of lmdiag_steps/steps/catalog.py, and two for a sensitivity grid.
# A job's output is its receipt, which lists the tables and figures that it wrote.
for step in (*pipeline.model_rules, *pipeline.grid_rules):

    rule:
        name:
            step
        input:
            pipeline.inputs(step),
        output:
            pipeline.receipt(step),
        priority: pipeline.priority(step)
        group:
            pipeline.group(step)
        resources:
            mem_mb=pipeline.memory(step),
        run:
            pipeline.run(output[0], wildcards)
