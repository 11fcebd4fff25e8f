<?xml version="1.0" encoding="UTF-8"?>
<!-- A made-up catalogue of arcade games. -->
<games>
  <game name="comet" publisher="Orbit" released="1981-03-01"><rom crc="a1" size="16"/><rom crc="b2" size="8"/></game>
  <game name="cometj" publisher="Tsuki" released="1981-09-15" cloneof="comet"><rom crc="a1" size="16"/></game>
  <game name="comet2" publisher="Orbit" released="1982-02-01" cloneof="comet"><rom crc="c3" size="32"/></game>
  <game name="maze" publisher="Tsuki" released="1983-06-10"><rom crc="d4" size="64"/></game>
  <set name="Space"><member game="comet"/><member game="cometj"/></set>
</games>
