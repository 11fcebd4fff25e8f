<?xml version="1.0" encoding="UTF-8"?>
<!-- Made up, to show the format. -->
<posts>
  <row Id="1" PostTypeId="1" OwnerUserId="1" Score="12" AnswerCount="1" Tags="&lt;xml&gt;&lt;xpath&gt;" AcceptedAnswerId="7"/>
  <row Id="2" PostTypeId="1" OwnerUserId="1" Score="15" AnswerCount="0" Tags="&lt;xml&gt;&lt;xpath&gt;"/>
  <row Id="3" PostTypeId="1" OwnerUserId="1" Score="11" AnswerCount="0" Tags="|xml|xpath|"/>
  <row Id="4" PostTypeId="1" OwnerUserId="2" Score="0" AnswerCount="0" Tags="|yaml|"/>
  <row Id="5" PostTypeId="1" OwnerUserId="2" Score="2" AnswerCount="0" Tags="|yaml|"/>
  <row Id="6" PostTypeId="1" OwnerUserId="2" Score="0" AnswerCount="0" Tags="|yaml|"/>
  <row Id="7" PostTypeId="2" ParentId="1" OwnerUserId="2" Score="3"/>
</posts>
