# The whole pipeline, once for each corpus in params.yaml. A stage that has nothing to do for a corpus leaves only
# a note. `code` links to the emobias package, so that a change to it re-runs the stages that depend on it.
vars:
- code: .emobias/code

stages:
  prune_data:
    desc: Move the files that no corpus uses any more out of data/, so that they aren't pushed.
    cmd: '"$DVC_ROOT"/.emobias/local/stage data.prune_data'
    params: [corpora]
    outs:
    - work/pruned.txt:
        # Its work is in data/, where the run cache couldn't repeat it.
        cache: false

  ingest:
    foreach: ${corpora}
    do:
      desc: Read the files into the table contract.
      cmd: '"$DVC_ROOT"/.emobias/local/stage corpus.ingest ${key}'
      deps:
      - data/${key}
      - work/pruned.txt
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/pipeline/stages/corpus.py
      params:
      - corpora.${key}
      outs:
      - work/${key}/ingest

  check_corpus:
    foreach: ${corpora}
    do:
      desc: Gate on the schema, scales, ids and texts.
      cmd: '"$DVC_ROOT"/.emobias/local/stage corpus.check_corpus ${key}'
      deps:
      - work/${key}/ingest
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/pipeline/stages/corpus.py
      outs:
      - work/${key}/check_corpus

  translate:
    foreach: ${corpora}
    do:
      desc: Add the translations that were asked for.
      cmd: '"$DVC_ROOT"/.emobias/local/stage translation.translate ${key}'
      deps:
      - work/${key}/ingest
      - work/${key}/check_corpus
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/encoders
      - ${code}/pipeline/stages/translation.py
      params: [translate]
      outs:
      - work/${key}/translate

  embed:
    foreach: ${corpora}
    do:
      desc: Encode the rated texts.
      cmd: '"$DVC_ROOT"/.emobias/local/stage features.embed ${key}'
      deps:
      - work/${key}/ingest
      - work/${key}/check_corpus
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/encoders
      - ${code}/readers/vectors.py
      - ${code}/readers/folds.py
      - ${code}/pipeline/stages/features.py
      params: [readers.encoder, readers.cloze, readers.max_tokens]
      outs:
      - work/${key}/embed

  folds:
    foreach: ${corpora}
    do:
      desc: Split texts and readers.
      cmd: '"$DVC_ROOT"/.emobias/local/stage features.folds ${key}'
      deps:
      - work/${key}/ingest
      - work/${key}/check_corpus
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/readers/folds.py
      - ${code}/pipeline/stages/features.py
      params: [seed, readers.folds, readers.repeats]
      outs:
      - work/${key}/folds

  features:
    foreach: ${corpora}
    do:
      desc: Compute PEB for each fold, and one-hot demographics.
      cmd: '"$DVC_ROOT"/.emobias/local/stage features.features ${key}'
      deps:
      - work/${key}/ingest
      - work/${key}/folds
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/readers
      - ${code}/pipeline/stages/features.py
      outs:
      - work/${key}/features

  topics:
    foreach: ${corpora}
    do:
      desc: Discover the topics.
      cmd: '"$DVC_ROOT"/.emobias/local/stage topics.topics ${key}'
      deps:
      - work/${key}/ingest
      - work/${key}/check_corpus
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/encoders
      - ${code}/topics/discovery.py
      - ${code}/topics/clustering.py
      - ${code}/topics/topics.py
      - ${code}/topics/words.py
      - ${code}/topics/labelled.py
      - ${code}/pipeline/stages/topics.py
      params: [seed, topics]
      outs:
      - work/${key}/topics

  check_features:
    foreach: ${corpora}
    do:
      desc: Gate on the split and on finite features.
      cmd: '"$DVC_ROOT"/.emobias/local/stage features.check_features ${key}'
      deps:
      - work/${key}/ingest
      - work/${key}/embed
      - work/${key}/folds
      - work/${key}/features
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/readers
      - ${code}/pipeline/stages/features.py
      outs:
      - work/${key}/check_features

  check_topics:
    foreach: ${corpora}
    do:
      desc: Gate on the topics and their parts.
      cmd: '"$DVC_ROOT"/.emobias/local/stage topics.check_topics ${key}'
      deps:
      - work/${key}/ingest
      - work/${key}/topics
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/topics
      - ${code}/pipeline/stages/topics.py
      params: [seed]
      outs:
      - work/${key}/check_topics

  scenarios:
    foreach: ${corpora}
    do:
      desc: Train and score the paper's scenario grid.
      cmd: '"$DVC_ROOT"/.emobias/local/stage networks.scenarios ${key}'
      deps:
      - work/${key}/ingest
      - work/${key}/embed
      - work/${key}/folds
      - work/${key}/features
      - work/${key}/check_features
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/encoders/linear.py
      - ${code}/readers
      - ${code}/pipeline/stages/features.py
      - ${code}/pipeline/stages/networks.py
      params: [seed, networks]
      outs:
      - work/${key}/scenarios

  sizes:
    foreach: ${corpora}
    do:
      desc: Retrain TXT+PEB at each length of history.
      cmd: '"$DVC_ROOT"/.emobias/local/stage networks.sizes ${key}'
      deps:
      - work/${key}/ingest
      - work/${key}/embed
      - work/${key}/folds
      - work/${key}/features
      - work/${key}/check_features
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/encoders/linear.py
      - ${code}/readers
      - ${code}/pipeline/stages/features.py
      - ${code}/pipeline/stages/networks.py
      params: [seed, networks, readers.history_lengths]
      outs:
      - work/${key}/sizes

  studies:
    foreach: ${corpora}
    do:
      desc: Train the opt-in comparisons.
      cmd: '"$DVC_ROOT"/.emobias/local/stage networks.studies ${key}'
      deps:
      - work/${key}/ingest
      - work/${key}/embed
      - work/${key}/folds
      - work/${key}/features
      - work/${key}/check_features
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/encoders/linear.py
      - ${code}/readers
      - ${code}/pipeline/stages/features.py
      - ${code}/pipeline/stages/networks.py
      params: [seed, networks, readers.studies]
      outs:
      - work/${key}/studies

  compare:
    foreach: ${corpora}
    do:
      desc: Train the grid on other encoders and languages.
      cmd: '"$DVC_ROOT"/.emobias/local/stage variants.compare ${key}'
      deps:
      - work/${key}/ingest
      - work/${key}/embed
      - work/${key}/folds
      - work/${key}/features
      - work/${key}/check_features
      - work/${key}/translate
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/encoders
      - ${code}/readers
      - ${code}/pipeline/stages/translation.py
      - ${code}/pipeline/stages/features.py
      - ${code}/pipeline/stages/variants.py
      params: [seed, networks, translate.languages, readers.encoder, readers.cloze, readers.max_tokens, readers.compare_encoders, readers.compare_languages]
      outs:
      - work/${key}/compare

  profile:
    foreach: ${corpora}
    do:
      desc: Evaluate the profile model, and fit it on all ratings.
      cmd: '"$DVC_ROOT"/.emobias/local/stage profile.profile ${key}'
      deps:
      - work/${key}/ingest
      - work/${key}/embed
      - work/${key}/folds
      - work/${key}/check_features
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/encoders/familiarity.py
      - ${code}/encoders/spec.py
      - ${code}/readers
      - ${code}/pipeline/stages/features.py
      - ${code}/pipeline/stages/profile.py
      params: [seed, readers.history_lengths, readers.studies]
      outs:
      - work/${key}/profile

  join:
    foreach: ${corpora}
    do:
      desc: Study readers and topics together.
      cmd: '"$DVC_ROOT"/.emobias/local/stage profile.join ${key}'
      deps:
      - work/${key}/ingest
      - work/${key}/embed
      - work/${key}/folds
      - work/${key}/check_features
      - work/${key}/topics
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/encoders/familiarity.py
      - ${code}/encoders/spec.py
      - ${code}/readers
      - ${code}/pipeline/stages/features.py
      - ${code}/pipeline/stages/profile.py
      params: [seed]
      outs:
      - work/${key}/join

  evaluate:
    foreach: ${corpora}
    do:
      desc: Score every prediction of the reader study.
      cmd: '"$DVC_ROOT"/.emobias/local/stage reader_results.evaluate ${key}'
      deps:
      - work/${key}/ingest
      - work/${key}/folds
      - work/${key}/scenarios
      - work/${key}/sizes
      - work/${key}/studies
      - work/${key}/profile
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/readers
      - ${code}/pipeline/stages/networks.py
      - ${code}/pipeline/stages/features.py
      - ${code}/pipeline/stages/reader_results.py
      params: [seed]
      outs:
      - work/${key}/evaluate
      - results/${key}/readers
      metrics:
      - results/${key}/readers.json
      plots:
      - results/${key}/history.csv:
          template: linear
          x: length
          y: r2
          title: R² of PROFILE by the length of the history

  audit:
    foreach: ${corpora}
    do:
      desc: Audit each layer of labels, and fit its classifier.
      cmd: '"$DVC_ROOT"/.emobias/local/stage audit.audit ${key}'
      deps:
      - work/${key}/ingest
      - work/${key}/topics
      - work/${key}/check_topics
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/encoders
      - ${code}/topics
      - ${code}/pipeline/stages/audit.py
      params: [seed, audit]
      outs:
      - work/${key}/audit
      - results/${key}/topics
      metrics:
      - results/${key}/topics.json
      plots:
      - results/${key}/cross_topic.csv:
          template: bar_horizontal
          x: f1
          y: method
          title: CrossTopic F1

  outside:
    foreach: ${corpora}
    do:
      desc: Audit someone else's classifier.
      cmd: '"$DVC_ROOT"/.emobias/local/stage outside.outside ${key}'
      deps:
      - work/${key}/ingest
      - work/${key}/topics
      - work/${key}/check_topics
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/encoders
      - ${code}/topics
      - ${code}/pipeline/stages/outside.py
      params: [seed, outside]
      outs:
      - work/${key}/outside

  name_topics:
    foreach: ${corpora}
    do:
      desc: Keep the user's names with their topics' texts.
      cmd: '"$DVC_ROOT"/.emobias/local/stage naming.name_topics ${key}'
      deps:
      - work/${key}/ingest
      - work/${key}/topics
      - work/${key}/check_topics
      - ${code}/pipeline/job.py
      - ${code}/topics/topics.py
      - ${code}/topics/naming.py
      - ${code}/pipeline/stages/naming.py
      params: [topic_names]
      outs:
      - work/${key}/name_topics:
          # It compares the topics with those of its last run.
          persist: true

  package:
    foreach: ${corpora}
    do:
      desc: Save the models as MLflow pyfuncs.
      cmd: '"$DVC_ROOT"/.emobias/local/stage models.package ${key}'
      deps:
      - work/${key}/ingest
      - work/${key}/profile
      - work/${key}/evaluate
      - work/${key}/topics
      - work/${key}/audit
      - work/${key}/name_topics
      - results/${key}/readers.json
      - results/${key}/topics.json
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/encoders
      - ${code}/readers
      - ${code}/topics
      - ${code}/registry
      - ${code}/pipeline/stages/audit.py
      - ${code}/pipeline/stages/models.py
      params: [seed, readers.folds, readers.repeats, audit.classifier, audit.finetune.rotations, topic_names]
      outs:
      - work/${key}/package
      - models/${key}

  check_models:
    foreach: ${corpora}
    do:
      desc: Gate on what the saved models answer.
      cmd: '"$DVC_ROOT"/.emobias/local/stage models.check_models ${key}'
      deps:
      - work/${key}/ingest
      - models/${key}
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/pipeline/stages/models.py
      outs:
      - work/${key}/check_models

  report:
    foreach: ${corpora}
    do:
      desc: Write the page.
      cmd: '"$DVC_ROOT"/.emobias/local/stage reporting.report ${key}'
      deps:
      - work/${key}/ingest
      - work/${key}/embed
      - work/${key}/topics
      - work/${key}/name_topics
      - work/${key}/compare
      - work/${key}/join
      - work/${key}/audit
      - work/${key}/outside
      - work/${key}/check_corpus
      - work/${key}/check_features
      - work/${key}/check_models
      - results/${key}/readers
      - results/${key}/topics
      - results/${key}/readers.json
      - results/${key}/topics.json
      - models/${key}
      - work/${key}/check_topics
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/report
      - ${code}/readers
      - ${code}/topics
      - ${code}/registry
      - ${code}/pipeline/stages/reporting.py
      params: [seed, audit.classifier, topic_names]
      outs:
      - work/${key}/report
      - results/${key}/report.html
      - results/${key}/exports

  register:
    foreach: ${corpora}
    do:
      desc: Record the run in MLflow, and promote what has earned it.
      cmd: '"$DVC_ROOT"/.emobias/local/stage registration.register ${key}'
      deps:
      - work/${key}/check_models
      - models/${key}
      - results/${key}/readers.json
      - results/${key}/topics.json
      - results/${key}/report.html
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/registry
      - ${code}/pipeline/stages/registration.py
      outs:
      - work/${key}/register/registry.json:
          # This keeps the stage out of the run cache, which knows nothing of the registry.
          cache: false

  overview:
    desc: Compare the corpora on one page.
    cmd: '"$DVC_ROOT"/.emobias/local/stage overview.overview'
    deps:
    - results
    - ${code}/core
    - ${code}/report
    - ${code}/corpus
    - ${code}/pipeline/job.py
    - ${code}/readers
    - ${code}/topics
    - ${code}/pipeline/stages/overview.py
    params: [corpora]
    outs:
    - overview.html

  transfer:
    foreach: ${transfers}
    do:
      desc: Train on one corpus and test on another.
      cmd: '"$DVC_ROOT"/.emobias/local/stage transfer.transfer ${key}'
      deps:
      - work/${item.train}/ingest
      - work/${item.train}/topics
      # It records the encoder's revision.
      - work/${item.train}/audit
      - work/${item.test}/ingest
      - work/${item.test}/topics
      - ${code}/core
      - ${code}/corpus
      - ${code}/pipeline/job.py
      - ${code}/encoders
      - ${code}/topics
      - ${code}/report
      - ${code}/pipeline/stages/transfer.py
      params:
      - seed
      - audit
      - transfers.${key}
      outs:
      - transfers/${key}
