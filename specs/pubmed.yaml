# PubMed: which MeSH terms and publication types go together. Update files revise and delete earlier citations.
source: ../examples/pubmed.xml  # on your own data: xarframe mine specs/pubmed.yaml 'pubmed*.xml.gz'
for:
  $entry: /PubmedArticleSet/(PubmedArticle | DeleteCitation)
let:
  $citation: $entry/MedlineCitation
latest by: ($citation/PMID, $entry/PMID)
where:
  - exists($citation)  # a deletion only replaces what came before it
return:
  mesh: $citation/MeshHeadingList/MeshHeading/DescriptorName
  type: {value: $citation/Article/PublicationTypeList/PublicationType, exclude: Journal Article}
mine:
  apriori: {min_support: 5%, max_length: 2}
