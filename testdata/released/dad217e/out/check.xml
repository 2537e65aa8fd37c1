<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="drivel check" tests="3" failures="0">
    <testcase classname="out/rubbish" name="rows searched ≥ 1">
      <system-out>12</system-out>
    </testcase>
    <testcase classname="out/rubbish" name="errors ≤ 0.01">
      <system-out>0 of 24 rows</system-out>
    </testcase>
    <testcase classname="out/rubbish" name="accuracy ≥ 0">
      <system-out>50.00% (31.43–68.57%) in 24 rows</system-out>
    </testcase>
  </testsuite>
</testsuites>
