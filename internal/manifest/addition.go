package manifest

import (
	"fmt"
	"slices"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keys"
)

// Render writes object as a YAML document that can be appended to a file. It
// refuses an object that it would not read back.
func Render(object Object) ([]byte, error) {
	text, err := yaml.Marshal(object)
	if err != nil {
		return nil, err
	}
	_, problems, err := parse("", text, ruleBook{})
	if err != nil {
		return nil, err
	}
	for i := range problems {
		problems[i].Line = 0
	}
	// It may be appended to a file that lacks its last line break.
	return append([]byte("\n---\n"), text...), problems.Err()
}

// RoomFor says why key, added to the files in namespace, would stop them from
// loading, or would wait for a slot or take another key's.
func (s *Set) RoomFor(key *v1alpha1.ApiKey, namespace string, maxKeys int, now time.Time) error {
	held, account := 0, key.Spec.AccountRef.Name
	if accounts := In(namespace, s.Accounts); len(accounts) > 0 && !slices.ContainsFunc(accounts, func(a *v1alpha1.Account) bool { return a.Name == account }) {
		return fmt.Errorf("%s: these files have Accounts, but none named %q", keys.ReasonAccountNotFound, account)
	}
	for _, other := range In(namespace, s.Keys) {
		if other.Name == key.Name {
			return Problems{s.origin(other).fault("metadata.name", "is taken; pick another name")}.Err()
		}
		if other.Spec.AccountRef.Name == account && !keys.Ended(other, now) {
			held++
		}
	}
	if held >= maxKeys {
		return fmt.Errorf("%s: %s in these files", keys.ReasonKeyLimitReached, keys.NoRoom(account, held, maxKeys))
	}
	return nil
}
