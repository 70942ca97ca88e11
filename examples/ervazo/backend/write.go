package main

import (
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

const (
	maxTitleCharacters = 200
	maxNoteCharacters  = 4000
)

// addition is the body of a new task or note.
type addition struct {
	Title string `json:"title"`
	Due   string `json:"due"`
	Body  string `json:"body"`
}

func (a *api) addTask(r *http.Request) (string, error) {
	task, err := a.readAddition(r)
	if err != nil {
		return "", err
	}
	title := trimAndCut(task.Title, maxTitleCharacters)
	if title == "" {
		return "", refusal{http.StatusUnprocessableEntity, "Een taak heeft een titel nodig."}
	}
	if _, err := time.Parse(time.DateOnly, task.Due); err != nil {
		task.Due = time.Now().UTC().Format(time.DateOnly)
	}
	return a.text(r, `INSERT INTO tasks (dossier, title, due) VALUES (?, ?, ?) RETURNING json`,
		r.PathValue("id"), title, task.Due)
}

func (a *api) addNote(r *http.Request) (string, error) {
	note, err := a.readAddition(r)
	if err != nil {
		return "", err
	}
	body := trimAndCut(note.Body, maxNoteCharacters)
	if body == "" {
		return "", refusal{http.StatusUnprocessableEntity, "Een notitie mag niet leeg zijn."}
	}
	return a.text(r, `INSERT INTO notes (dossier, body, visibility, author) VALUES (?, ?, 'internal', 'API') RETURNING json`,
		r.PathValue("id"), body)
}

// readAddition decodes the body, if the dossier is the caller's and still open.
func (a *api) readAddition(r *http.Request) (addition, error) {
	var added addition
	status, err := a.dossierStatus(r)
	if err != nil {
		return added, err
	}
	if status == "closed" {
		return added, refusal{http.StatusConflict, "Dit dossier is gesloten."}
	}
	if json.NewDecoder(r.Body).Decode(&added) != nil {
		return added, refusal{http.StatusBadRequest, "Ongeldige invoer."}
	}
	return added, nil
}

func trimAndCut(text string, characters int) string {
	runes := []rune(strings.TrimSpace(text))
	return string(runes[:min(len(runes), characters)])
}
