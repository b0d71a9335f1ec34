package httpapi

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/semaphore"

	"github.com/firn/firn/cmd/firn/internal/service"
	"github.com/firn/firn/engine/prommetrics"
)

// metrics has labels of fixed values only. Nothing that a client sends becomes one.
type metrics struct {
	issued    *prometheus.CounterVec
	blocked   *prometheus.CounterVec
	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec
	handler   http.Handler
	scrapes   *semaphore.Weighted
}

const maxScrapes = 4

func newMetrics(ids *service.Service) *metrics {
	m := &metrics{
		scrapes: semaphore.NewWeighted(maxScrapes),
		issued: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "firn_ids_issued_total", Help: "IDs sent to clients.",
		}, []string{"kind"}),
		blocked: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "firn_counter_blocked_total", Help: "Requests refused because their counter has stopped on a loss.",
		}, []string{"kind"}),
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "firn_http_requests_total", Help: "Requests answered. Code 499 means that the client left first.",
		}, []string{"route", "code"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "firn_http_request_duration_seconds", Help: "Time from the end of a request's headers until its answer was written.",
			// From one Snowflake ID, through a call to the store, to the time-out.
			Buckets: []float64{.0001, .00025, .001, .0025, .01, .025, .1, .25, 1, 2.5, 10},
		}, []string{"route"}),
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.issued, m.blocked, m.requests, m.durations, prommetrics.NewCollector(ids),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.handler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
	m.issued.WithLabelValues(string(service.Snowflake))
	for _, kind := range service.CounterKinds {
		m.blocked.WithLabelValues(string(kind))
	}
	return m
}

// recorder returns the function that counts a route's requests.
func (m *metrics) recorder(route string) func(status int, took time.Duration) {
	ok, duration := m.requests.WithLabelValues(route, "200"), m.durations.WithLabelValues(route)
	m.requests.WithLabelValues(route, "503") // rate() would miss the first of them if the series did not start at 0
	return func(status int, took time.Duration) {
		counter := ok
		if status != http.StatusOK {
			counter = m.requests.WithLabelValues(route, strconv.Itoa(status))
		}
		counter.Inc()
		duration.Observe(took.Seconds())
	}
}

var errTooManyScrapes = errors.New("too many scrapes are under way")

func (m *metrics) serve(w http.ResponseWriter, r *http.Request) error {
	if !m.scrapes.TryAcquire(1) {
		return errTooManyScrapes
	}
	defer m.scrapes.Release(1)
	m.handler.ServeHTTP(w, r)
	return nil
}
