rule load:
    output:
        pipeline.receipt("load"),
    priority: pipeline.priority("load")
    resources:
        mem_mb=pipeline.memory("load"),
    run:
        pipeline.run(output[0], wildcards)
