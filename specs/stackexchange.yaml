# Stack Exchange dumps: which questions do well. Users.xml must lie beside Posts.xml.
source: ../examples/stackexchange/Posts.xml  # on your own data: xarframe mine specs/stackexchange.yaml dump/Posts.xml
for:
  $question: /posts/row[@PostTypeId = "1"][not(@DeletionDate)]
  $asker: doc("Users.xml")/users/row
where:
  - $question/@OwnerUserId = $asker/@Id
return:
  tag: {value: $question/@Tags, split: ["<", ">", "|"]}
  score: {value: $question/@Score, bins: [1, 10]}
  answers: {value: $question/@AnswerCount, bins: [1, 3]}
  accepted: exists($question/@AcceptedAnswerId)
  reputation: {value: $asker/@Reputation, bins: [200, 2000]}
mine:
  apriori: {min_support: 2%, max_length: 2}
