<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<a:theme xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" name="workflow">
  <a:themeElements>
    <a:clrScheme name="workflow">
      <a:dk1><a:srgbClr val="1B2430"/></a:dk1>
      <a:lt1><a:srgbClr val="FFFFFF"/></a:lt1>
      <a:dk2><a:srgbClr val="12343B"/></a:dk2>
      <a:lt2><a:srgbClr val="F1F5F4"/></a:lt2>
      <a:accent1><a:srgbClr val="0B6E75"/></a:accent1>
      <a:accent2><a:srgbClr val="7D8A94"/></a:accent2>
      <a:accent3><a:srgbClr val="1E7339"/></a:accent3>
      <a:accent4><a:srgbClr val="935A00"/></a:accent4>
      <a:accent5><a:srgbClr val="B3261E"/></a:accent5>
      <a:accent6><a:srgbClr val="55616C"/></a:accent6>
      <a:hlink><a:srgbClr val="0B6E75"/></a:hlink>
      <a:folHlink><a:srgbClr val="55616C"/></a:folHlink>
    </a:clrScheme>
    <a:fontScheme name="workflow">
      <a:majorFont>
        <a:latin typeface="Arial"/>
        <a:ea typeface="Microsoft JhengHei"/>
        <a:cs typeface=""/>
        <a:font script="Hant" typeface="Microsoft JhengHei"/>
      </a:majorFont>
      <a:minorFont>
        <a:latin typeface="Arial"/>
        <a:ea typeface="Microsoft JhengHei"/>
        <a:cs typeface=""/>
        <a:font script="Hant" typeface="Microsoft JhengHei"/>
      </a:minorFont>
    </a:fontScheme>
    <a:fmtScheme name="workflow">
      <a:fillStyleLst>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
      </a:fillStyleLst>
      <a:lnStyleLst>
        <a:ln w="9525"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
        <a:ln w="19050"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
        <a:ln w="28575"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
      </a:lnStyleLst>
      <a:effectStyleLst>
        <a:effectStyle><a:effectLst/></a:effectStyle>
        <a:effectStyle><a:effectLst/></a:effectStyle>
        <a:effectStyle><a:effectLst/></a:effectStyle>
      </a:effectStyleLst>
      <a:bgFillStyleLst>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
      </a:bgFillStyleLst>
    </a:fmtScheme>
  </a:themeElements>
</a:theme>
