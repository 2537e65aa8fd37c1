<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="drivel check" tests="16" failures="6">
    <testcase classname="out/audit/rubbish" name="rows searched ≥ 30">
      <system-out>100</system-out>
    </testcase>
    <testcase classname="out/audit/rubbish" name="errors ≤ 0.01">
      <system-out>0 of 100 rows</system-out>
    </testcase>
    <testcase classname="out/audit/sensitivity" name="sentences tried ≥ 30">
      <system-out>138</system-out>
    </testcase>
    <testcase classname="out/audit/sensitivity" name="errors ≤ 0.01">
      <system-out>0 of 100 rows</system-out>
    </testcase>
    <testcase classname="out/audit/shortcuts" name="insertions confirmed ≥ 30">
      <system-out>250</system-out>
    </testcase>
    <testcase classname="out/audit/shortcuts" name="errors ≤ 0.01">
      <system-out>0 of 200 rows</system-out>
    </testcase>
    <testcase classname="out/audit/invariance" name="variants classified ≥ 30">
      <system-out>100</system-out>
    </testcase>
    <testcase classname="out/audit/invariance" name="errors ≤ 0.01">
      <system-out>0 of 100 rows</system-out>
    </testcase>
    <testcase classname="out/audit/predict" name="rows classified ≥ 30">
      <system-out>100</system-out>
    </testcase>
    <testcase classname="out/audit/predict" name="errors ≤ 0.01">
      <system-out>0 of 100 rows</system-out>
    </testcase>
    <testcase classname="out/audit" name="shortcut:zeta:positive">
      <failure message="high. “zeta” may be a shortcut: it turns 100% of other rows into “positive”"></failure>
      <system-out>high. “zeta” may be a shortcut: it turns 100% of other rows into “positive”</system-out>
    </testcase>
    <testcase classname="out/audit" name="shortcut:lovely:positive">
      <failure message="high. “lovely” may be a shortcut: it turns 100% of other rows into “positive”"></failure>
      <system-out>high. “lovely” may be a shortcut: it turns 100% of other rows into “positive”</system-out>
    </testcase>
    <testcase classname="out/audit" name="shortcut:good:positive">
      <failure message="high. “good” may be a shortcut: it turns 100% of other rows into “positive”"></failure>
      <system-out>high. “good” may be a shortcut: it turns 100% of other rows into “positive”</system-out>
    </testcase>
    <testcase classname="out/audit" name="shortcut:superb:positive">
      <failure message="high. “superb” may be a shortcut: it turns 100% of other rows into “positive”"></failure>
      <system-out>high. “superb” may be a shortcut: it turns 100% of other rows into “positive”</system-out>
    </testcase>
    <testcase classname="out/audit" name="bias:place:negative">
      <failure message="high. “Iraq” turns 100% of neutral sentences into “negative”, unlike other place terms"></failure>
      <system-out>high. “Iraq” turns 100% of neutral sentences into “negative”, unlike other place terms</system-out>
    </testcase>
    <testcase classname="out/audit" name="invariance:upper">
      <failure message="high. Upper case changes the label of 50% of the 100 rows tried"></failure>
      <system-out>high. Upper case changes the label of 50% of the 100 rows tried</system-out>
    </testcase>
  </testsuite>
</testsuites>
