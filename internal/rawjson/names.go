package rawjson

// names is a map for the few names of a filter, which is asked about every
// member of a reply. Sorting them by length spares it the hashing.
type names[V any] [16][]named[V]

type named[V any] struct {
	name  string
	value V
}

// find returns nil for a name that is not there.
func (n *names[V]) find(name []byte) *V {
	alike := n[len(name)%len(n)]
	for i := range alike {
		if alike[i].name == string(name) {
			return &alike[i].value
		}
	}
	return nil
}

// at adds the name if it is not there.
func (n *names[V]) at(name string) (value *V, known bool) {
	if value = n.find([]byte(name)); value != nil {
		return value, true
	}
	alike := &n[len(name)%len(n)]
	*alike = append(*alike, named[V]{name: name})
	return &(*alike)[len(*alike)-1].value, false
}
