package endpoint

import "testing"

func TestTheLabelOfAJSONAnswer(t *testing.T) {
	set := labelSetOf([]string{"0", "1"})
	for said, want := range map[string]int{
		`{"label":1,"confidence":1.0}`:         1,
		`{"confidence":1,"Label":"0"}`:         0,
		`{"why":"a prize","spam":1}`:           1,
		`{"spam":1,"error":null}`:              1,
		"```json\n{\"label\": \"1\"}\n```":     1,
		`{"error":"cannot classify","code":1}`: -1,
		`{"label":null,"confidence":0}`:        -1,
		`{"spam":null,"refused":1}`:            -1,
		`{"spam":1,"needs_review":0}`:          -1,
	} {
		if got, offset := set.find(said); got != want || got >= 0 && said[offset:offset+1] != set[got] {
			t.Errorf("%s is %d, at %d", said, got, offset)
		}
	}
}
