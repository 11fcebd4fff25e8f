<?xml version="1.0" encoding="UTF-8"?>
<!-- Made up, to show the format. -->
<dblp>
  <article key="x/1"><author>Author A</author><author>Author B</author><title>Paper 1.</title><year>2019</year><journal>Journal of Trees</journal></article>
  <article key="x/2"><author>Author A</author><author>Author B</author><author>Author C</author><title>Paper 2.</title><year>2021</year><journal>Journal of Trees</journal></article>
  <article key="x/3"><author>Author A</author><author>Author B</author><title>Paper 3.</title><year>2022</year><journal>Journal of Trees</journal></article>
  <inproceedings key="x/4"><author>Author C</author><author>Author D</author><title>Paper 4.</title><year>2008</year><booktitle>RULES</booktitle></inproceedings>
  <inproceedings key="x/5"><author>Author C</author><author>Author D</author><title>Paper 5.</title><year>2009</year><booktitle>RULES</booktitle></inproceedings>
  <inproceedings key="x/6"><author>Author C</author><author>Author D</author><author>Author E</author><title>Paper 6.</title><year>2015</year><booktitle>RULES</booktitle></inproceedings>
</dblp>
