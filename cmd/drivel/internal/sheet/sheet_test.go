package sheet

import "testing"

func TestOnlyWhatASpreadsheetWouldRunIsGuarded(t *testing.T) {
	for _, cell := range []string{"-1", "+1", "-0.5", "+1e-3", "-12,5%", "-", "+", "--", "a=b", ""} {
		if got := Text(cell); got != cell {
			t.Errorf("%q becomes %q", cell, got)
		}
	}
	for _, cell := range []string{"=1+1", " =A1", "+cmd|x", "-1+cmd|x", "@SUM(A1)", "\t=1", "-2+3"} {
		if got := Text(cell); got != "'"+cell || IsHarmless(cell) {
			t.Errorf("%q becomes %q", cell, got)
		}
	}
}
