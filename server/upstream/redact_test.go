package upstream

import "testing"

func TestASecretIsFoundInEverySpelling(t *testing.T) {
	for _, spelling := range []string{`UP/SEC+RET1=`, `UP\/SEC+RET1=`, `UP\\\/SEC\\u002BRET1\u003d`, `UP%2FSEC%2bRET1%3D`, `UP&#x2F;SEC&#43;RET1=`} {
		if got := string(conceal([]byte(`{"a":"bad `+spelling+`."}`), "UP/SEC+RET1=")); got != `{"a":"bad [redacted]."}` {
			t.Errorf("%s: got %s", spelling, got)
		}
	}
	if got := string(conceal([]byte("UP SEC RET1"), "UP/SEC+RET1=")); got != "UP SEC RET1" {
		t.Errorf("got %s", got)
	}
}
