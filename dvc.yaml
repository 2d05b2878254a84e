# Each stage loads, makes one call of the library, and saves. It depends on a hash of the code that it imports.
# `corpora` and `transfers` are in params.yaml. `rated` and `labelled` are in the plan, which emobias keeps.
vars:
- .emobias/plan.yaml

stages:
  prepare:
    desc: Hash the code that each stage runs, and move the files that no corpus uses out of data/.
    cmd: '"$DVC_ROOT"/.emobias/local/stage prepare'
    deps:
    - .emobias/code
    params: [corpora]
    outs:
    - work/.code:
        cache: false  # The run cache couldn't repeat what it does in data/.

  ingest:
    foreach: ${corpora}
    do:
      desc: Read the files into one table of answers.
      cmd: '"$DVC_ROOT"/.emobias/local/stage ingest ${key}'
      deps:
      - work/.code/ingest
      - data/${key}
      params:
      - corpora.${key}
      outs:
      - work/${key}/ingest

  check_corpus:
    foreach: ${corpora}
    do:
      desc: Gate on the schema, scales, ids and texts.
      cmd: '"$DVC_ROOT"/.emobias/local/stage check_corpus ${key}'
      deps:
      - work/.code/check_corpus
      - work/${key}/ingest
      outs:
      - work/${key}/check_corpus:
          cache: false  # It also enters the corpus in the plan.

  curate:
    foreach: ${corpora}
    do:
      desc: Screen the readers, and make each text's gold.
      cmd: '"$DVC_ROOT"/.emobias/local/stage curate ${key}'
      deps:
      - work/.code/curate
      - work/${key}/ingest
      - work/${key}/check_corpus
      params: [effort, seed, readers.encoder, readers.cloze, readers.max_tokens]
      outs:
      - work/${key}/curate
      - work/${key}/inputs/flagged

  features:
    foreach: ${rated}
    do:
      desc: Encode the rated texts, split them and their readers, and compute PEB.
      cmd: '"$DVC_ROOT"/.emobias/local/stage features ${item}'
      deps:
      - work/.code/features
      - work/${item}/ingest
      - work/${item}/check_corpus
      params: [effort, seed, readers.encoder, readers.cloze, readers.max_tokens, readers.folds, readers.repeats]
      outs:
      - work/${item}/inputs/features

  topics:
    foreach: ${corpora}
    do:
      desc: Discover the topics.
      cmd: '"$DVC_ROOT"/.emobias/local/stage topics ${key}'
      deps:
      - work/.code/topics
      - work/${key}/ingest
      - work/${key}/check_corpus
      params: [effort, seed, topics]
      outs:
      - work/${key}/inputs/topics

  check_inputs:
    foreach: ${corpora}
    do:
      desc: Gate on the splits, features and topics, and find the topics that the user named.
      cmd: '"$DVC_ROOT"/.emobias/local/stage check_inputs ${key}'
      deps:
      - work/.code/check_inputs
      - work/${key}/ingest
      - work/${key}/inputs
      params: [seed, topic_names]
      outs:
      - work/${key}/studies/check_inputs
      - work/${key}/name_topics:
          persist: true  # It compares the topics with those of its last run.

  scenarios:
    foreach: ${rated}
    do:
      desc: Train and score the paper's scenario grid.
      cmd: '"$DVC_ROOT"/.emobias/local/stage scenarios ${item}'
      deps:
      - work/.code/scenarios
      - work/${item}/ingest
      - work/${item}/inputs/features
      - work/${item}/studies/check_inputs
      params: [effort, networks, readers.grid]
      outs:
      - work/${item}/studies/scenarios

  readers:
    foreach: ${rated}
    do:
      desc: Study the readers, and fit their model.
      cmd: '"$DVC_ROOT"/.emobias/local/stage readers ${item}'
      deps:
      - work/.code/readers
      - work/${item}/ingest
      - work/${item}/inputs
      - work/${item}/studies/scenarios
      params: [effort, seed, readers, networks, translate]
      outs:
      - work/${item}/studies/readers

  audit:
    foreach: ${labelled}
    do:
      desc: Audit each layer of labels, and fit its classifier.
      cmd: '"$DVC_ROOT"/.emobias/local/stage audit ${item}'
      deps:
      - work/.code/audit
      - work/${item}/ingest
      - work/${item}/inputs/flagged
      - work/${item}/inputs/topics
      - work/${item}/studies/check_inputs
      params: [effort, seed, audit, outside]
      outs:
      - work/${item}/studies/audit

  package:
    foreach: ${corpora}
    do:
      desc: Save the models as MLflow serves them.
      cmd: '"$DVC_ROOT"/.emobias/local/stage package ${key}'
      deps:
      - work/.code/package
      - work/${key}/studies
      - work/${key}/name_topics
      outs:
      - models/${key}

  check_models:
    foreach: ${corpora}
    do:
      desc: Gate on what the saved models answer.
      cmd: '"$DVC_ROOT"/.emobias/local/stage check_models ${key}'
      deps:
      - work/.code/check_models
      - work/${key}/ingest
      - models/${key}
      outs:
      - work/${key}/check_models

  report:
    foreach: ${corpora}
    do:
      desc: Write the page, the scores, the tables and the corpus to publish.
      cmd: '"$DVC_ROOT"/.emobias/local/stage report ${key}'
      deps:
      - work/.code/report
      - work/${key}/ingest
      - work/${key}/curate
      - work/${key}/inputs/topics
      - work/${key}/studies
      - work/${key}/name_topics
      - work/${key}/check_corpus
      - work/${key}/check_models
      params: [report]
      outs:
      - work/${key}/report
      - results/${key}/report.html
      - results/${key}/dataset
      - results/${key}/exports
      - results/${key}/readers
      - results/${key}/topics
      metrics:
      - results/${key}/readers.json
      - results/${key}/topics.json
      plots:
      - results/${key}/history.csv:
          template: linear
          x: length
          y: r2
          title: R² of PROFILE by the length of the history
      - results/${key}/cross_topic.csv:
          template: bar_horizontal
          x: f1
          y: method
          title: CrossTopic F1

  register:
    foreach: ${corpora}
    do:
      desc: Record the run in MLflow, and promote what has earned it.
      cmd: '"$DVC_ROOT"/.emobias/local/stage register ${key}'
      deps:
      - work/.code/register
      - models/${key}
      - results/${key}
      outs:
      - work/${key}/register/registry.json:
          cache: false  # The run cache knows nothing of the registry.

  overview:
    desc: Compare the corpora on one page.
    cmd: '"$DVC_ROOT"/.emobias/local/stage overview'
    deps:
    - work/.code/overview
    - results
    params: [corpora]
    outs:
    - overview.html

  transfer:
    foreach: ${transfers}
    do:
      desc: Train on one corpus and test on another.
      cmd: '"$DVC_ROOT"/.emobias/local/stage transfer ${key}'
      deps:
      - work/.code/transfer
      - work/${item.train}/ingest
      - work/${item.train}/inputs/topics
      - work/${item.train}/studies
      - work/${item.test}/ingest
      - work/${item.test}/inputs/topics
      params:
      - effort
      - seed
      - audit
      - transfers.${key}
      outs:
      - transfers/${key}
