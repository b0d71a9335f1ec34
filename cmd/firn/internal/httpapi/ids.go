package httpapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/firn/firn/cmd/firn/internal/decode"
	"github.com/firn/firn/cmd/firn/internal/service"
	"github.com/firn/firn/engine/store"
)

// A frame is the text around a list of IDs.
type frame struct {
	contentType         []string
	open, between, shut string
	escape              func(string) string
}

var (
	jsonFrame = frame{jsonText, `{"ids":["`, `","`, "\"]}\n", escapeJSON}
	lineFrame = frame{plainText, "", "\n", "\n", nil}
	leafFrame = frame{contentType: plainText}
)

func escapeJSON(text string) string {
	quoted, _ := json.Marshal(text) // a string always has a JSON form
	return string(quoted[1 : len(quoted)-1])
}

func (s *Server) issue(w http.ResponseWriter, r *http.Request) error {
	q, err := parseQuery(r.URL.RawQuery, issueParameters)
	if err != nil {
		return badRequest(err)
	}
	f := jsonFrame
	if wantsText(strings.Join(r.Header["Accept"], ",")) {
		f = lineFrame
	}
	return s.send(w, r, q, f)
}

// leaf returns the handler of one of Leaf's routes. A Snowflake ID ignores the key, as it does in Leaf.
func (s *Server) leaf(kind service.Kind) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		return s.send(w, r, service.Request{Kind: kind, Key: r.PathValue("key"), Count: 1}, leafFrame)
	}
}

// send has all the IDs before it sends any, so that a failure is never a 200.
func (s *Server) send(w http.ResponseWriter, r *http.Request, q service.Request, f frame) error {
	reply := reply
	if q.Count > smallCount {
		group := s.localBatches
		if q.Kind.IsCounter() {
			group = s.counterBatches
		}
		if err := group.admit(r.Context(), q.Count); err != nil {
			return err
		}
		defer group.done(q.Count)
		reply = group.reply
	}
	q.After, q.Escape = f.between, f.escape
	const usualLength = 24 // of a Snowflake ID in JSON
	body, err := s.service.Issue(r.Context(), append(make([]byte, 0, len(f.open)+usualLength*q.Count), f.open...), q)
	switch {
	case errors.Is(err, store.ErrNoCounter):
		return badRequest(fmt.Errorf("there is no %s counter %q; requests create none, so make it with firn gen --kind %[1]s --key NAME -n 0",
			q.Kind, cmp.Or(q.Key, service.DefaultKey)))
	case q.Kind != service.Snowflake && service.IsBadInput(err):
		return badRequest(err)
	case errors.Is(err, store.ErrCounterBlocked):
		s.metrics.blocked.WithLabelValues(string(q.Kind)).Inc()
		return err
	case err != nil:
		return err
	}
	s.metrics.issued.WithLabelValues(string(q.Kind)).Add(float64(q.Count))
	reply(w, f.contentType, append(body[:len(body)-len(f.between)], f.shut...))
	return nil
}

func (s *Server) decode(w http.ResponseWriter, r *http.Request) error {
	q, err := parseQuery(r.URL.RawQuery, decodeParameters)
	if err != nil {
		return badRequest(err)
	}
	body, err := decode.JSON(s.service.Layout(), r.PathValue("id"), q.Format)
	if err != nil {
		return badRequest(err)
	}
	reply(w, jsonText, append(body, '\n'))
	return nil
}
