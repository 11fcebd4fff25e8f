# DBLP: who publishes with whom, where and when. The DTD must lie beside the document.
source: ../examples/dblp.xml  # on your own data: xarframe mine specs/dblp.yaml dblp.xml.gz
for:
  $publication: /dblp/(article | inproceedings | incollection | book | proceedings | phdthesis | mastersthesis)
where:
  - not(contains($publication/@publtype, "withdrawn"))
return:
  author: $publication/(author | editor)
  venue: $publication/(journal | booktitle)
  year: {value: $publication/year, bins: [1990, 2000, 2010, 2020]}
mine:
  apriori: {min_support: 0.2%, max_length: 2}
