# XES event logs: which activities follow which, and after how long.
source: ../examples/permits.xes  # on your own data: xarframe mine specs/xes.yaml log.xes.gz
for:
  $case: /log/trace
  $event: $case/event
order by: $event/date[@key = "time:timestamp"]/@value
return:
  activity: $event/string[@key = "concept:name"]/@value
  # Where a log has several transitions for an activity, name the steps by both:
  # activity: concat($event/string[@key = "concept:name"]/@value, "/", $event/string[@key = "lifecycle:transition"]/@value)
mine:
  sequences: {}
  apriori: {min_support: 2%, max_length: 2}
