<?xml version="1.0" encoding="UTF-8"?>
<!-- Made-up trips to a made-up coastal town. -->
<itineraries>
  <trip id="1" season="spring" party="couple">
    <day><sight>Old Town</sight><sight>Cathedral</sight><sight>River Cruise</sight></day>
    <day><sight>Castle</sight><sight>Vineyards</sight></day>
  </trip>
  <trip id="2" season="summer" party="family">
    <day><sight>Zoo</sight><sight>Beach</sight></day>
    <day><sight>Aquarium</sight><sight>Lighthouse</sight></day>
  </trip>
  <trip id="3" season="autumn" party="couple">
    <day><sight>Old Town</sight><sight>Castle</sight></day>
    <day><sight>Vineyards</sight><sight>Hot Springs</sight></day>
  </trip>
  <trip id="4" season="summer" party="family">
    <day><sight>Old Town</sight><sight>River Cruise</sight></day>
    <day><sight>Zoo</sight><sight>Aquarium</sight></day>
  </trip>
  <trip id="5" season="winter" party="solo">
    <day><sight>Old Town</sight><sight>Cathedral</sight><sight>Art Museum</sight></day>
  </trip>
  <trip id="6" season="summer" party="couple">
    <day><sight>Beach</sight><sight>Lighthouse</sight></day>
    <day><sight>Old Town</sight><sight>Night Market</sight></day>
  </trip>
  <trip id="7" season="spring" party="solo">
    <day><sight>Old Town</sight><sight>Cathedral</sight></day>
    <day><sight>Art Museum</sight><sight>Night Market</sight></day>
  </trip>
  <trip id="8" season="autumn" party="couple">
    <day><sight>Castle</sight><sight>Vineyards</sight></day>
    <day><sight>Old Town</sight><sight>Cathedral</sight></day>
  </trip>
  <trip id="9" season="summer" party="family">
    <day><sight>Beach</sight><sight>Aquarium</sight></day>
    <day><sight>Beach</sight><sight>Lighthouse</sight></day>
  </trip>
  <trip id="10" season="winter" party="couple">
    <day><sight>Hot Springs</sight></day>
    <day><sight>Old Town</sight><sight>Night Market</sight></day>
  </trip>
  <trip id="11" season="spring" party="family">
    <day><sight>Castle</sight><sight>Zoo</sight></day>
    <day><sight>Old Town</sight><sight>River Cruise</sight></day>
  </trip>
  <trip id="12" season="autumn" party="solo">
    <day><sight>Vineyards</sight><sight>Hot Springs</sight></day>
  </trip>
  <trip id="13" season="summer" party="solo">
    <day><sight>Beach</sight><sight>Night Market</sight></day>
  </trip>
  <trip id="14" season="spring" party="couple">
    <day><sight>Old Town</sight><sight>Cathedral</sight><sight>Castle</sight></day>
    <day><sight>River Cruise</sight><sight>Night Market</sight></day>
  </trip>
  <trip id="15" season="winter" party="family">
    <day><sight>Aquarium</sight><sight>Art Museum</sight></day>
  </trip>
  <trip id="16" season="autumn" party="couple">
    <day><sight>Old Town</sight><sight>Castle</sight></day>
    <day><sight>Vineyards</sight><sight>River Cruise</sight></day>
  </trip>
</itineraries>
