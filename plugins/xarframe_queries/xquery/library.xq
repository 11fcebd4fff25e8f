(: A text with its white space collapsed, in Unicode NFC; nothing if it is empty. :)
declare function local:clean($text as xs:string) as xs:string? {
  normalize-unicode(normalize-space($text))[. ne ""]
};

(: All text below a node. Children are joined by a space where there is no text between them. :)
declare function local:text-below($node as node()) as xs:string {
  if ($node/@xsi:nil[normalize-space() = ("true", "1")]) then ""
  else if (not($node/*)) then string($node)
  else if ($node/text()[normalize-space()]) then string-join($node/(* | text()) ! local:text-below(.))
  else normalize-space(string-join($node/* ! local:text-below(.), " "))
};

(: What analyze-string() and json-to-xml() make is from no document, so its text counts as it stands. :)
declare function local:values($items as item()*) as item()* {
  for $item in $items
  return
    if (not($item instance of node())) then $item
    else if ($item/ancestor-or-self::fn:*) then xs:untypedAtomic($item)[. ne ""]
    else xs:untypedAtomic(local:clean(local:text-below($item)))
};

(: A sigma that ends a word has a form of its own, which Saxon's lower-case leaves out. :)
declare function local:lower-case($text as xs:string?) as xs:string {
  let $sigma := "&#x3A3;"
  let $cased := "[\p{Lu}\p{Ll}\p{Lt}]"
  let $ignored := "[\p{Mn}\p{Me}\p{Cf}\p{Lm}\p{Sk}'.:&#xB7;&#x387;&#x2018;&#x2019;]*"
  return lower-case(
    if (not(contains($text, $sigma))) then $text
    else string-join(
      for $letter at $place in string-to-codepoints($text) ! codepoints-to-string(.)
      let $is-final := $letter eq $sigma
        and matches(substring($text, 1, $place - 1), $cased || $ignored || "$")
        and not(matches(substring($text, $place + 1), "^" || $ignored || $cased))
      return if ($is-final) then "&#x3C2;" else $letter
    )
  )
};

(: Whether a name without a prefix fits this element. :)
declare function local:unprefixed($element as element()) as xs:boolean {
  not(contains(name($element), ":")) or namespace-uri($element) eq namespace-uri(root($element)/*)
};

(: Whether a name with this prefix fits the node, as the prefix is declared there or at the root. :)
declare function local:prefixed($node as node(), $prefix as xs:string) as xs:boolean {
  namespace-uri($node) = ($node/ancestor-or-self::*[1], root($node)/*) ! namespace-uri-for-prefix($prefix, .)
};

declare function local:power-of-ten($exponent as xs:integer) as xs:decimal {
  let $zeros := string-join((1 to abs($exponent)) ! "0")
  return xs:decimal(if ($exponent ge 0) then "1" || $zeros else "." || substring($zeros, 2) || "1")
};

(: The exact number that a text spells with this decimal separator, if it spells one. :)
declare function local:decimal($text as xs:string, $point as xs:string) as xs:decimal? {
  let $parts := tokenize(translate($text, $point || "E", ".e"), "e")
  return
    if (matches($text, "^[+\-]?[0-9]+$")) then xs:integer($text)
    else if (matches($text, "^[+\-]?([0-9]+([" || $point || "][0-9]*)?|[" || $point || "][0-9]+)([eE][+\-]?0*[0-9]{1,3})?$"))
    then xs:decimal($parts[1]) * local:power-of-ten(xs:integer(($parts[2], 0)[1]))
    else ()
};

declare function local:number($text as xs:string, $point as xs:string) as xs:decimal {
  let $number := local:decimal($text, $point)
  return if (exists($number)) then $number else error(xs:QName("local:number"), '"' || $text || '" is not a number')
};

declare function local:numbers($items as item()*) as item()* {
  for $item in $items
  return if ($item instance of xs:untypedAtomic) then local:number($item, $local:point) else $item
};

declare function local:number-or-nan($item as xs:anyAtomicType?) as xs:numeric? {
  typeswitch ($item)
    case empty-sequence() | xs:numeric return $item
    case xs:boolean return xs:integer($item)
    case xs:untypedAtomic | xs:string return
      for $text in local:clean($item)
      let $point := if ($item instance of xs:string and contains($text, ".")) then "." else $local:point
      return (local:decimal($text, $point), number($text[. = ("INF", "-INF")]))[1]
    default return number(())
};

(: Where a number is needed, a field's excluded texts count as absent. :)
declare function local:unless-excluded($items as item()*, $excluded as xs:string*, $fold as xs:boolean) as item()* {
  $items[not(
    (. instance of xs:untypedAtomic or . instance of xs:string)
    and empty(local:decimal(string(), $local:point))
    and (if ($fold) then local:lower-case(string()) else string()) = $excluded
  )]
};

(: The place of a number's first digit: 0 for 5, 1 for 50, -1 for 0.5. :)
declare function local:magnitude($number as xs:decimal) as xs:integer {
  let $text := string(abs($number))
  return
    if (starts-with($text, "0.")) then 1 - string-length(replace($text, "[1-9].*", ""))
    else string-length(tokenize($text, "\.")[1]) - 1
};

(: A quotient with many more places than are ever kept. :)
declare function local:quotient($dividend as xs:decimal, $divisor as xs:decimal) as xs:decimal {
  let $places := 40 + 2 * string-length($dividend || $divisor)
  return ($dividend * local:power-of-ten($places) idiv $divisor) * local:power-of-ten(-$places)
};

(: Keeps at least 18 significant digits. Division by zero gives INF or NaN. :)
declare function local:divide($dividend as xs:anyAtomicType?, $divisor as xs:anyAtomicType?) as xs:anyAtomicType? {
  if ($dividend instance of xs:dayTimeDuration and $divisor instance of xs:dayTimeDuration) then
    local:divide($dividend div xs:dayTimeDuration("PT1S"), $divisor div xs:dayTimeDuration("PT1S"))
  else if ($dividend instance of xs:yearMonthDuration and $divisor instance of xs:yearMonthDuration) then
    local:divide($dividend div xs:yearMonthDuration("P1M"), $divisor div xs:yearMonthDuration("P1M"))
  else if ($dividend instance of xs:duration) then $dividend div $divisor
  else if ($dividend instance of xs:decimal and $divisor instance of xs:decimal and $divisor ne 0) then
    let $quotient := local:quotient($dividend, $divisor)
    let $digits := 18 + max((0, local:magnitude($dividend) - local:magnitude($divisor) + 1))
    return round-half-to-even($quotient, $digits - 1 - local:magnitude($quotient))
  else xs:double($dividend) div xs:double($divisor)
};

(: Dividing by 1 rounds it. :)
declare function local:average($items as xs:anyAtomicType*) as xs:anyAtomicType? {
  if ($items instance of xs:decimal+) then local:divide(local:quotient(sum($items), count($items)), 1)
  else avg($items)
};

(: Values as items and keys spell them: a number has no exponent. :)
declare function local:texts($items as item()*) as xs:string* {
  for $item in data(local:values(array:flatten($items)))
  let $is-floating := $item instance of xs:double or $item instance of xs:float
  return local:clean(string((local:decimal(string($item), ".")[$is-floating], $item)[1]))
};

(: One key for each way to take a value from every member. No value holds a tab, and NaN joins nothing. :)
declare function local:keys($members as array(*)) as xs:string* {
  for $text in distinct-values(local:texts($members(1)[not(. instance of xs:numeric and string() eq "NaN")]))
  return if (array:size($members) eq 1) then $text else local:keys(array:tail($members)) ! ($text || "&#9;" || .)
};

declare function local:index($entries as map(*)*) as map(*) {
  map:merge($entries, map { "duplicates": "combine" })
};

(: A file in the folder of a document. :)
declare function local:beside($document as node(), $name as xs:string) as xs:anyURI {
  if (string(base-uri($document))) then resolve-uri($name, base-uri($document))
  else error(xs:QName("local:beside"), "the document must come from a file, as " || $name || " is sought beside it")
};

declare function local:fold($texts as xs:string*) as xs:string* {
  $texts ! local:clean(local:lower-case(.))
};

declare function local:without($texts as xs:string*, $excluded as xs:string*) as xs:string* {
  $texts[not(. = $excluded)]
};

declare function local:split($texts as xs:string*, $separator as xs:string) as xs:string* {
  $texts ! tokenize(., $separator, "q") ! local:clean(.)
};

declare function local:read-numbers($texts as xs:string*, $point as xs:string) as xs:decimal* {
  $texts ! local:number(., $point)
};

(: A day starts at midnight, and a time without a zone is in UTC. :)
declare function local:seconds-since-1970($texts as xs:string*) as xs:decimal* {
  for $text in $texts ! translate(., " ", "T")
  let $moment := if (contains($text, "T")) then xs:dateTime($text) else xs:dateTime(xs:date($text))
  let $zoned := adjust-dateTime-to-timezone($moment, xs:dayTimeDuration("PT0S"))
  return local:seconds(string($zoned - xs:dateTime("1970-01-01T00:00:00Z")))
};

declare function local:seconds($texts as xs:string*) as xs:decimal* {
  for $span in $texts ! xs:duration(.)
  return
    if (xs:yearMonthDuration($span) ne xs:duration("P0M")) then error(xs:QName("local:seconds"), $span || " has months")
    else ((days-from-duration($span) * 24 + hours-from-duration($span)) * 60 + minutes-from-duration($span)) * 60
      + seconds-from-duration($span)
};

declare function local:months($texts as xs:string*) as xs:decimal* {
  for $span in $texts ! xs:duration(.)
  return
    if (xs:dayTimeDuration($span) ne xs:duration("P0D")) then error(xs:QName("local:months"), $span || " has days")
    else years-from-duration($span) * 12 + months-from-duration($span)
};

declare function local:bins($values as xs:anyAtomicType*, $edges as xs:decimal*, $labels as xs:string+) as xs:string* {
  for $value in $values
  return $labels[1 + count($edges[. le $value])]
};

declare function local:items($texts as xs:string*, $field as xs:string) as xs:string* {
  distinct-values($texts) ! ($field || "=" || .)
};

(: A row has the items of one subtree and, for each variable below it, the rows of its partners. :)
declare function local:all-items($row as map(*)) as xs:string* {
  $row?items, $row?below?* ! local:all-items(.)
};

declare function local:or-else($rows as map(*)*, $empty as map(*)) as map(*)+ {
  if (exists($rows)) then $rows else $empty
};

(: The most of these labels that hold in one row, that is, with one choice of subtree for each variable. :)
declare function local:most-in-one-row($row as map(*), $labels as xs:string*) as xs:integer {
  count($labels[. = $row?items]) + sum(
    for $variable in 1 to array:size($row?below)
    return max($row?below($variable) ! local:most-in-one-row(., $labels))
  )
};

declare function local:path($node as node()) as xs:string {
  string-join(
    for $element in $node/ancestor-or-self::*
    let $number := 1 + count($element/preceding-sibling::*[name() eq name($element)])
    return "/" || name($element) || ("[" || $number || "]")[$element/parent::*]
  )
};

declare function local:report(
  $number as xs:integer, $antecedent as xs:string*, $consequent as xs:string*, $tested as xs:integer, $exceptions as node()*
) as element() {
  <rule number="{$number}" count="{$tested - count($exceptions)}" antecedent_count="{$tested}">{
    $antecedent ! <antecedent>{.}</antecedent>,
    $consequent ! <consequent>{.}</consequent>,
    subsequence($exceptions, 1, $exceptions-shown) ! <exception file="{base-uri(root())}" path="{local:path(.)}"/>
  }</rule>
};

declare function local:rule($number as xs:integer, $antecedent as xs:string*, $consequent as xs:string*) as element() {
  let $tested := $local:records[local:holds(., $antecedent)]
  let $both := distinct-values(($antecedent, $consequent))
  return local:report($number, $antecedent, $consequent, count($tested), $tested[not(local:holds(., $both))]?subtree)
};

(: `$tested` are the subtrees that meet the antecedent, and `$supporting` those that meet both sides together. :)
declare function local:written-rule(
  $number as xs:integer, $antecedent as xs:string*, $consequent as xs:string*, $tested as node()*, $supporting as node()*
) as element() {
  local:report($number, $antecedent, $consequent, count($tested), $tested except $supporting)
};
