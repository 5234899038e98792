# Each test lists all the alerts that fire, so every other alert is silent in it.
rule_files: [alerts.yml]
evaluation_interval: 30s

tests:
  - name: a healthy line and an idle one
    interval: 1m
    input_series:
      - { series: 'up{job="monitor"}', values: 1x90 }
      - { series: segline_queue_up, values: 1x90 }
      - { series: segline_queue_workers, values: 2x90 }
      - { series: 'segline_queue_oldest_seconds{kind="archive"}', values: 0+60x90 }
      - { series: 'segline_backlog_frames{line="a"}', values: 2x90 }
      - { series: 'segline_backlog_oldest_seconds{line="a"}', values: 0.2x90 }
      - { series: 'segline_frames_total{line="a",kind="live",status="accepted"}', values: 0+300x90 }
      - { series: 'segline_frames_total{line="a",kind="live",status="failed"}', values: 0+1x90 }
      - { series: 'segline_criterion_count{line="a"}', values: 0+300x90 }
      - { series: 'segline_criterion_sum{line="a"}', values: 0+180x60 10965+165x29 }
      - { series: 'segline_salient_frames_total{line="a"}', values: 0+30x60 1836+36x29 }
      - { series: 'segline_backlog_frames{line="idle"}', values: 0x90 }
      - { series: 'segline_backlog_oldest_seconds{line="idle"}', values: 0x90 }
      - { series: 'segline_frames_total{line="idle",kind="live",status="accepted"}', values: 0x90 }
      - { series: 'segline_criterion_count{line="idle"}', values: 0x90 }
      - { series: 'segline_criterion_sum{line="idle"}', values: 0x90 }
    promql_expr_test:
      - { expr: "count_over_time(ALERTS[90m])", eval_time: 90m, exp_samples: [] }

  - name: a line stalls, while another works off a backlog
    interval: 30s
    input_series:
      - { series: 'segline_backlog_oldest_seconds{line="a"}', values: 0x10 30+30x10 }
      - { series: 'segline_frames_total{line="a",kind="live",status="accepted"}', values: 0+100x10 1000x10 }
      - { series: 'segline_backlog_oldest_seconds{line="b"}', values: 600-10x21 }
      - { series: 'segline_backlog_frames{line="b"}', values: 3000-50x21 }
      - { series: 'segline_frames_total{line="b",kind="live",status="accepted"}', values: 0+100x21 }
    promql_expr_test:
      - { expr: &firing 'count by (alertname, line) (ALERTS{alertstate="firing"})', eval_time: 6m, exp_samples: [] }
      - expr: *firing
        eval_time: 9m
        exp_samples: [{ labels: '{alertname="SeglineLineStalled",line="a"}', value: 1 }]

  - name: an archive stalls
    interval: 1m
    input_series:
      - { series: 'segline_queue_oldest_seconds{kind="archive"}', values: 0+60x30 }
      - { series: 'segline_frames_total{line="a",kind="archive",status="accepted"}', values: 0+100x5 500x25 }
    promql_expr_test:
      - { expr: *firing, eval_time: 14m, exp_samples: [] }
      - { expr: *firing, eval_time: 27m, exp_samples: [{ labels: '{alertname="SeglineQueueStalled"}', value: 1 }] }

  - name: one feed dies, and another restarts at once
    interval: 30s
    input_series:
      - { series: 'segline_backlog_frames{line="a"}', values: 0x10 stale }
      - { series: 'segline_backlog_frames{line="b"}', values: 0x10 stale 0x10 }
    promql_expr_test:
      - { expr: *firing, eval_time: 6m, exp_samples: [] }
      - expr: *firing
        eval_time: 8m
        exp_samples: [{ labels: '{alertname="SeglineFeedGone",line="a"}', value: 1 }]

  - name: a backlog grows, while a burst on another line drains
    interval: 1m
    input_series:
      - { series: 'segline_backlog_frames{line="a"}', values: 0+60x15 }
      - { series: 'segline_backlog_oldest_seconds{line="a"}', values: 0+12x15 }
      - { series: 'segline_frames_total{line="a",kind="live",status="accepted"}', values: 0+240x15 }
      - { series: 'segline_backlog_frames{line="b"}', values: 0 1500-100x14 }
      - { series: 'segline_backlog_oldest_seconds{line="b"}', values: 0 50x14 }
      - { series: 'segline_frames_total{line="b",kind="live",status="accepted"}', values: 0+240x15 }
    promql_expr_test:
      - { expr: *firing, eval_time: 7m, exp_samples: [] }
      - expr: *firing
        eval_time: 10m
        exp_samples: [{ labels: '{alertname="SeglineBacklogGrowing",line="a"}', value: 1 }]

  - name: the workers restart, and later leave
    interval: 30s
    input_series:
      - { series: segline_queue_workers, values: 2 0 2 2 0x6 }
    promql_expr_test:
      - { expr: *firing, eval_time: 1m30s, exp_samples: [] }
      - { expr: *firing, eval_time: 4m, exp_samples: [{ labels: '{alertname="SeglineNoWorkers"}', value: 1 }] }

  - name: Redis goes and comes back, and then the monitor goes
    interval: 1m
    input_series:
      - { series: segline_queue_up, values: 1 0 0 0 1 1 stale }
      - { series: 'up{job="monitor"}', values: 1x5 0x4 }
    promql_expr_test:
      - {
          expr: *firing,
          eval_time: 3m,
          exp_samples: &unseen [{ labels: '{alertname="SeglineQueueUnseen"}', value: 1 }],
        }
      - { expr: *firing, eval_time: 5m, exp_samples: [] }
      - { expr: *firing, eval_time: 8m, exp_samples: *unseen }

  - name: frames fail on one line, and a single one on a slow line
    interval: 1m
    input_series:
      - { series: 'segline_frames_total{line="a",kind="live",status="accepted"}', values: 0+300x20 }
      - { series: 'segline_frames_total{line="a",kind="live",status="failed"}', values: 0x10 30+30x9 }
      - { series: 'segline_frames_total{line="b",kind="live",status="accepted"}', values: 0+1x20 }
      - { series: 'segline_frames_total{line="b",kind="live",status="failed"}', values: 0x10 1x9 }
    promql_expr_test:
      - { expr: *firing, eval_time: 10m, exp_samples: [] }
      - expr: *firing
        eval_time: 16m
        exp_samples: [{ labels: '{alertname="SeglineFramesFailing",line="a"}', value: 1 }]

  - name: S falls from 0.6 to 0.4, while another line has always been at 0.3
    interval: 1m
    input_series:
      - { series: 'segline_criterion_count{line="a"}', values: 0+100x80 }
      - { series: 'segline_criterion_sum{line="a"}', values: 0+60x60 3640+40x19 }
      - { series: 'segline_criterion_count{line="b"}', values: 0+100x80 }
      - { series: 'segline_criterion_sum{line="b"}', values: 0+30x80 }
    promql_expr_test:
      - { expr: *firing, eval_time: 60m, exp_samples: [] }
      - expr: *firing
        eval_time: 75m
        exp_samples: [{ labels: '{alertname="SeglineCriterionFell",line="a"}', value: 1 }]

  - name: salient frames rise from 2% to 10%, while a slow line's rise may be chance
    interval: 1m
    input_series:
      - { series: 'segline_criterion_count{line="a"}', values: 0+100x80 }
      - { series: 'segline_salient_frames_total{line="a"}', values: 0+2x60 130+10x19 }
      - { series: 'segline_criterion_count{line="b"}', values: 0+4x80 }
      - { series: 'segline_salient_frames_total{line="b"}', values: 0+1x60 61.5+1.5x19 }
    promql_expr_test:
      - { expr: *firing, eval_time: 60m, exp_samples: [] }
      - expr: *firing
        eval_time: 75m
        exp_samples: [{ labels: '{alertname="SeglineSalientRose",line="a"}', value: 1 }]

  - name: rejects rise on one line, wander on another, and are nearly all on a new one
    interval: 1m
    input_series:
      - { series: 'segline_objects_total{line="a",verdict="pass"}', values: 0+95x60 5780+80x29 }
      - { series: 'segline_objects_total{line="a",verdict="reject"}', values: 0+5x60 320+20x29 }
      - { series: 'segline_objects_total{line="b",verdict="pass",grade="extra"}', values: 0+95x60 5793+93x29 }
      - { series: 'segline_objects_total{line="b",verdict="reject",grade="reject"}', values: 0+5x60 307+7x29 }
      - { series: 'segline_objects_total{line="new",verdict="pass"}', values: 0x65 1+1x24 }
      - { series: 'segline_objects_total{line="new",verdict="reject"}', values: 0x65 30+30x24 }
    promql_expr_test:
      - { expr: *firing, eval_time: 60m, exp_samples: [] }
      - expr: *firing
        eval_time: 74m
        exp_samples:
          - { labels: '{alertname="SeglineRejectRateHigh",line="a"}', value: 1 }
          - { labels: '{alertname="SeglineRejectRateHigh",line="new"}', value: 1 }
