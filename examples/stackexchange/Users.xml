<?xml version="1.0" encoding="UTF-8"?>
<!-- Made up, to show the format. -->
<users>
  <row Id="1" Reputation="2400"/>
  <row Id="2" Reputation="15"/>
</users>
