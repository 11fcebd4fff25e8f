(: The subtrees of the last variable on the way that stand in a row with `$wanted` of the labels at or below `$row`. :)
declare function local:holders($row as map(*), $way as xs:string*, $labels as xs:string*, $wanted as xs:integer) as node()* {
  if ($row?variable = $way[last()]) then $row[local:most-in-one-row(., $labels) ge $wanted]?subtree
  else
    for $branch in 1 to array:size($row?below)
    where $row?below($branch)[1]?variable = $way
    let $beside := local:most-in-one-row(map:put($row, "below", array:remove($row?below, $branch)), $labels)
    return $row?below($branch) ! local:holders(., $way, $labels, $wanted - $beside)
};

(: A rule that counts the subtrees of one variable, to which `$way` leads. Each counts once, in however many rows. :)
declare function local:rule-in-unit(
  $number as xs:integer, $antecedent as xs:string*, $consequent as xs:string*, $way as xs:string*
) as element() {
  let $holders := function($labels) { ($local:records ! local:holders(?row, $way, $labels, count($labels)))/. }
  let $tested := $holders($antecedent)
  let $report := local:report($number, $antecedent, $consequent, count($tested), $tested except $holders(($antecedent, $consequent)))
  return <rule unit="{$way[last()]}">{$report/@*, $report/*}</rule>
};
