source: readings.jsonl
for: {$row: /rows/row}
return:
  sensor: $row/sensor
  reading: $row/reading
mine:
  ranges: {field: reading, min_count: 3, min_confidence: 80%}
