package openapi

import "testing"

func TestPatternsAreMadePortableOrLeftOut(t *testing.T) {
	for _, pattern := range []string{`^[a-z0-9_-]{1,2048}$`, `^(?!xn--)\p{L}+?\.\d{2,}(?<end>x|y)$`, `[\u0020-\u007E\-{}]\/\x41`, `^é\b`} {
		wantEqual(t, portablePattern(pattern), pattern)
	}
	for pattern, want := range map[string]string{
		`^{[0-9]{4}}]$`: `^\{[0-9]{4}\}\]$`,
		`a\_b\-c[\_\@]`: `a_b-c[_@]`,
		`\Aa\z`:         `^a$`,
		`[\w-.][a-\d]`:  `[\w\-.][a\-\d]`,
		`(?i)abc`:       "",
		`(?P<name>a)`:   "",
		`[[:alpha:]]`:   "",
		`\p{Alnum}`:     "",
		`a++`:           "",
		`*.json`:        "",
		`(a`:            "",
		`[z-a]`:         "",
		`trailing\`:     "",
	} {
		wantEqual(t, portablePattern(pattern), want)
	}
}
