<?xml version="1.0" encoding="utf-8"?>
<DotNetCliTool Version="2">
  <Commands>
    <Command Name="kiln" EntryPoint="bin/kiln" Runner="executable" />
  </Commands>
</DotNetCliTool>
