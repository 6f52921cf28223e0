task: parcels
dataset_path: json
dataset_kwargs:
  data_files:
    test: prompts.jsonl
test_split: test
output_type: generate_until
# Plain column names spare it a template for each item.
doc_to_text: input
doc_to_target: target
generation_kwargs:
  until: []
filter_list:
  - name: answer
    filter:
      - {function: regex, regex_pattern: 'ANSWER: (\d+)'}
      - {function: take_first}
metric_list:
  - {metric: exact_match, aggregation: mean, higher_is_better: true}
