<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<a:theme xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" name="workflow">
  <a:themeElements>
    <a:clrScheme name="workflow">
      <a:dk1><a:srgbClr val="$dk1"/></a:dk1>
      <a:lt1><a:srgbClr val="$lt1"/></a:lt1>
      <a:dk2><a:srgbClr val="$dk2"/></a:dk2>
      <a:lt2><a:srgbClr val="$lt2"/></a:lt2>
      <a:accent1><a:srgbClr val="$accent1"/></a:accent1>
      <a:accent2><a:srgbClr val="$accent2"/></a:accent2>
      <a:accent3><a:srgbClr val="$accent3"/></a:accent3>
      <a:accent4><a:srgbClr val="$accent4"/></a:accent4>
      <a:accent5><a:srgbClr val="$accent5"/></a:accent5>
      <a:accent6><a:srgbClr val="$accent6"/></a:accent6>
      <a:hlink><a:srgbClr val="$accent1"/></a:hlink>
      <a:folHlink><a:srgbClr val="$accent6"/></a:folHlink>
    </a:clrScheme>
    <a:fontScheme name="workflow">
      <a:majorFont>
        <a:latin typeface="$font"/>
        <a:ea typeface="$chinese_font"/>
        <a:cs typeface="Arial"/>
        <a:font script="Hant" typeface="$chinese_font"/>
      </a:majorFont>
      <a:minorFont>
        <a:latin typeface="$font"/>
        <a:ea typeface="$chinese_font"/>
        <a:cs typeface="Arial"/>
        <a:font script="Hant" typeface="$chinese_font"/>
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
