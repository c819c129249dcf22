rule summarise:
    input:
        pipeline.inputs("summarise"),
    output:
        pipeline.summary_receipt,
        pipeline.study_files,
    localrule: True
    run:
        pipeline.run(output[0], wildcards)
