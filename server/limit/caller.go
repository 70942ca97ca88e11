package limit

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/netip"
)

const (
	keyPrefix     = "key:"
	subjectPrefix = "subject:"
	addressPrefix = "address:"
)

// ForKey returns the Quota.Key of the ApiKey with this name. It is not the
// hash, so a key keeps its quota through a rotation.
func ForKey(name string) string { return keyPrefix + name }

// ForSubject returns the Quota.Key of a delegated or OIDC caller. It is a
// digest, since a subject may be long, and is often a person's address.
func ForSubject(source, account, subject string) string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", source, account, subject))
	return subjectPrefix + hex.EncodeToString(digest[:16])
}

// ForAddress returns the Quota.Key of an anonymous caller. One IPv6 host can
// pick any address of its /64, so those count as one.
func ForAddress(address netip.Addr) string {
	address = address.Unmap().WithZone("")
	if address.Is6() {
		address = netip.PrefixFrom(address, 64).Masked().Addr()
	}
	return addressPrefix + address.String()
}
