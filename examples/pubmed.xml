<?xml version="1.0" encoding="UTF-8"?>
<!-- Made up, to show the format. -->
<PubmedArticleSet>
  <PubmedArticle><MedlineCitation>
    <PMID>1</PMID>
    <Article><PublicationTypeList><PublicationType>Journal Article</PublicationType></PublicationTypeList></Article>
    <MeshHeadingList>
      <MeshHeading><DescriptorName>Animals</DescriptorName></MeshHeading>
      <MeshHeading><DescriptorName>Mice</DescriptorName></MeshHeading>
    </MeshHeadingList>
  </MedlineCitation></PubmedArticle>
  <PubmedArticle><MedlineCitation>
    <PMID>2</PMID>
    <Article><PublicationTypeList><PublicationType>Journal Article</PublicationType></PublicationTypeList></Article>
    <MeshHeadingList>
      <MeshHeading><DescriptorName>Animals</DescriptorName></MeshHeading>
      <MeshHeading><DescriptorName>Mice</DescriptorName></MeshHeading>
      <MeshHeading><DescriptorName>Liver</DescriptorName></MeshHeading>
    </MeshHeadingList>
  </MedlineCitation></PubmedArticle>
  <PubmedArticle><MedlineCitation>
    <PMID>3</PMID>
    <Article><PublicationTypeList><PublicationType>Journal Article</PublicationType></PublicationTypeList></Article>
    <MeshHeadingList>
      <MeshHeading><DescriptorName>Animals</DescriptorName></MeshHeading>
      <MeshHeading><DescriptorName>Mice</DescriptorName></MeshHeading>
    </MeshHeadingList>
  </MedlineCitation></PubmedArticle>
  <PubmedArticle><MedlineCitation>
    <PMID>4</PMID>
    <Article><PublicationTypeList><PublicationType>Review</PublicationType></PublicationTypeList></Article>
    <MeshHeadingList>
      <MeshHeading><DescriptorName>Humans</DescriptorName></MeshHeading>
      <MeshHeading><DescriptorName>Sleep</DescriptorName></MeshHeading>
    </MeshHeadingList>
  </MedlineCitation></PubmedArticle>
  <PubmedArticle><MedlineCitation>
    <PMID>5</PMID>
    <Article><PublicationTypeList><PublicationType>Review</PublicationType></PublicationTypeList></Article>
    <MeshHeadingList>
      <MeshHeading><DescriptorName>Humans</DescriptorName></MeshHeading>
      <MeshHeading><DescriptorName>Liver</DescriptorName></MeshHeading>
    </MeshHeadingList>
  </MedlineCitation></PubmedArticle>
  <PubmedArticle><MedlineCitation>
    <PMID>6</PMID>
    <Article><PublicationTypeList><PublicationType>Letter</PublicationType></PublicationTypeList></Article>
  </MedlineCitation></PubmedArticle>
  <DeleteCitation><PMID>6</PMID></DeleteCitation>
</PubmedArticleSet>
