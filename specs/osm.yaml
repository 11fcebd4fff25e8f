# OpenStreetMap: which tags go together on one feature. History files and overlapping extracts repeat features.
source: ../examples/village.osm  # on your own data: xarframe mine specs/osm.yaml map.osm
for:
  $feature: /osm/(node | way | relation)
latest by: concat(local-name($feature), $feature/@id)
where:
  - exists($feature/tag)
  - not($feature/@visible = "false" or $feature/@action = "delete")
return:
  tag: $feature/tag/concat(@k, ":", @v)
mine:
  apriori: {min_support: 1%, max_length: 2}
