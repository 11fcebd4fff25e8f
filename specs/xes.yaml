# XES event logs: which activities and groups meet in one case.
source: ../examples/permits.xes  # on your own data: xarframe mine specs/xes.yaml log.xes.gz
for:
  $case: /log/trace
return:
  activity: $case/event/string[@key = "concept:name"]/@value
  group: $case/event/string[@key = "org:group"]/@value
mine:
  apriori: {min_support: 2%, max_length: 2}
