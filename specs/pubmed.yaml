# PubMed: which MeSH terms and publication types go together.
source: ../examples/pubmed.xml  # on your own data: xarframe mine specs/pubmed.yaml 'pubmed*.xml.gz'
for:
  $citation: /PubmedArticleSet/PubmedArticle/MedlineCitation
return:
  mesh: $citation/MeshHeadingList/MeshHeading/DescriptorName
  type: {value: $citation/Article/PublicationTypeList/PublicationType, exclude: Journal Article}
mine:
  apriori: {min_support: 5%, max_length: 2}
