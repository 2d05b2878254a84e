# docs/settings.md explains every key. null takes the default for the effort and the corpus's language.
effort: standard
seed: 0

corpora:
  demo: {}  # simulated

translate:
  languages: []
  engine: local
  model: Helsinki-NLP/opus-mt-{source}-{target}

readers:
  encoder: null
  cloze: null
  max_tokens: 256
  compare_encoders: []
  compare_languages: []
  grid: null
  folds: null
  repeats: null
  history_lengths: [1, 2, 3, 5, 10]
  studies: []

networks:
  learning_rate: 0.007
  batch_size: 1000
  epochs: 15
  min_steps: 300
  patience: 300
  patience_epochs: 15

topics:
  encoder: null
  method: null
  fewest: 8
  most: 13
  stability_seeds: 2
  draws: null
  feeling_words: false

topic_names: {}

audit:
  protocol: null
  classifier: probe
  encoder: null
  cloze: null
  max_tokens: 256
  word_removal: null
  gradient_reversal: null
  reweighting: [1.0]
  prior_correction: [1.0]
  tolerance: 2.0
  held_out: []
  budget: null
  finetune:
    learning_rate: 5.0e-5
    weight_decay: 1.0e-5
    batch_size: 16
    epochs: 5
    patience: 2
    rotations: 3

outside:
  model: null
  layer: null
  classes: {}

report:
  quotations: true

transfers: {}

compute:
  ray: null
  gpu_share: 1.0
