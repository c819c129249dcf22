rule summarise:
    localrule: True
    input:
        pipeline.inputs("summarise"),
    output:
        pipeline.summary_receipt,
        pipeline.study_files,
    run:
        pipeline.run(output[0], wildcards)
