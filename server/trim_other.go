//go:build !linux

package server

func unmapIdleCode() {}
