package federation

import (
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"time"

	"github.com/postern-mcp/postern/internal/rawjson"
)

// An upstream sees the gateway as one client, so it cannot tie its requestState
// to a caller. Postern does that, by encrypting the state for one caller and request.

const stateLifetime = time.Hour

// cipher asks Redis each time, as a key may have been agreed anew after a restart there.
func (p *Peers) cipher(ctx context.Context) cipher.AEAD {
	p.mu.Lock()
	p.sealKey = cmp.Or(p.sealKey, rand.Text())
	proposal := p.sealKey
	p.mu.Unlock()
	agreed := p.agree(ctx, "seal", proposal, 2*stateLifetime)
	p.mu.Lock()
	p.sealKey = agreed
	p.mu.Unlock()

	key := sha256.Sum256([]byte(agreed))
	block, _ := aes.NewCipher(key[:]) // the size is right
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

func (p *Peers) seal(ctx context.Context, state rawjson.Value, binding string) rawjson.Value {
	plain := append(binary.BigEndian.AppendUint64(nil, uint64(time.Now().Add(stateLifetime).Unix())), state...)
	return rawjson.Quote(base64.RawURLEncoding.EncodeToString(p.cipher(ctx).Seal(nil, nil, plain, []byte(binding))))
}

// unseal returns nil for state that is forged, another's or expired.
func (p *Peers) unseal(ctx context.Context, sealed rawjson.Value, binding string) rawjson.Value {
	raw, err := base64.RawURLEncoding.Strict().AppendDecode(nil, sealed.Text())
	if err != nil {
		return nil
	}
	plain, err := p.cipher(ctx).Open(nil, nil, raw, []byte(binding))
	if err != nil || time.Now().Unix() > int64(binary.BigEndian.Uint64(plain)) {
		return nil
	}
	return plain[8:]
}
