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
      - { series: 'segline_salient_frames_total{line="a"}', values: 0+30x60 1836+36x29 }
      - { series: 'segline_backlog_frames{line="idle"}', values: 0x90 }
      - { series: 'segline_backlog_oldest_seconds{line="idle"}', values: 0x90 }
      - { series: 'segline_frames_total{line="idle",kind="live",status="accepted"}', values: 0x90 }
      - { series: 'segline_criterion_count{line="idle"}', values: 0x90 }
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

  - name: one feed is dead for three hours, another restarts elsewhere, and a third gets a new name
    interval: 1m
    input_series:
      - { series: 'segline_backlog_frames{line="a",instance="1"}', values: 0x5 stale _x180 0x10 }
      - { series: 'segline_backlog_frames{line="b",instance="2"}', values: 0x5 stale }
      - { series: 'segline_backlog_frames{line="b",instance="3"}', values: _x6 0x200 }
      - { series: 'segline_backlog_frames{line="old",instance="4"}', values: 0x5 stale }
      - { series: 'segline_backlog_frames{line="new",instance="4"}', values: _x6 0x200 }
    promql_expr_test:
      - { expr: *firing, eval_time: 6m, exp_samples: [] }
      - {
          expr: *firing,
          eval_time: 8m,
          exp_samples: &gone [{ labels: '{alertname="SeglineFeedGone",line="a"}', value: 1 }],
        }
      - { expr: *firing, eval_time: 185m, exp_samples: *gone }
      - { expr: *firing, eval_time: 189m, exp_samples: [] }

  - name: a receiver refuses for an hour, while a busy line always has messages on their way
    interval: 1m
    input_series:
      - { series: 'segline_messages_owed{line="a",receiver="mqtt"}', values: 0 1x60 0x5 }
      - { series: 'segline_messages_oldest_seconds{line="a",receiver="mqtt"}', values: 0 30+60x60 0x5 }
      - { series: 'segline_messages_owed{line="b",receiver="mqtt"}', values: 12x70 }
      - { series: 'segline_messages_oldest_seconds{line="b",receiver="mqtt"}', values: 0.1x70 }
    promql_expr_test:
      - {
          expr: *firing,
          eval_time: 3m,
          exp_samples: &owed [{ labels: '{alertname="SeglineMessagesOwed",line="a"}', value: 1 }],
        }
      - { expr: *firing, eval_time: 60m, exp_samples: *owed }
      - { expr: *firing, eval_time: 63m, exp_samples: [] }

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

  - name: rejects stop on one line, and on a slow one where that may be chance
    interval: 1m
    input_series:
      - { series: 'segline_objects_total{line="a",verdict="pass"}', values: 0+95x60 5800+100x29 }
      - { series: 'segline_objects_total{line="a",verdict="reject"}', values: 0+5x60 300x29 }
      - { series: 'segline_objects_total{line="b",verdict="pass"}', values: 0+9.5x60 580+10x29 }
      - { series: 'segline_objects_total{line="b",verdict="reject"}', values: 0+0.5x60 30x29 }
    promql_expr_test:
      - { expr: *firing, eval_time: 60m, exp_samples: [] }
      - expr: *firing
        eval_time: 76m
        exp_samples: [{ labels: '{alertname="SeglineRejectRateCollapsed",line="a"}', value: 1 }]

  - name: lines that track go by their items, whatever the views say
    interval: 1m
    input_series:
      - { series: 'segline_objects_total{line="stopped",verdict="pass"}', values: 0x30 }
      - { series: 'segline_objects_total{line="stopped",verdict="reject"}', values: 0+300x30 }
      - { series: 'segline_items_total{line="stopped",verdict="pass"}', values: 0x30 }
      - { series: 'segline_items_total{line="stopped",verdict="reject"}', values: 0x30 }
      - { series: 'segline_objects_total{line="rolling",verdict="pass"}', values: 0+270x30 }
      - { series: 'segline_objects_total{line="rolling",verdict="reject"}', values: 0+30x30 }
      - { series: 'segline_items_total{line="rolling",verdict="pass"}', values: 0+10x30 }
      - { series: 'segline_items_total{line="rolling",verdict="reject"}', values: 0+20x30 }
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples: [{ labels: '{alertname="SeglineRejectRateHigh",line="rolling"}', value: 1 }]

  - name: a lens is covered on one line, and a hand passes under another
    interval: 1m
    input_series:
      - { series: 'segline_frames_total{line="a",kind="live",status="accepted"}', values: 0+300x20 }
      - { series: 'segline_unfit_frames_total{line="a",kind="live",check="lens"}', values: 0x10 300+300x9 }
      - { series: 'segline_frames_total{line="b",kind="live",status="accepted"}', values: 0+300x20 }
      - { series: 'segline_unfit_frames_total{line="b",kind="live",check="lens"}', values: 0x10 8x9 }
    promql_expr_test:
      - { expr: *firing, eval_time: 10m, exp_samples: [] }
      - expr: count by (alertname, line, check) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples: [{ labels: '{alertname="SeglineFramesUnfit",line="a",check="lens"}', value: 1 }]

  - name: cameras drift, on a slow line too, while one is as taught and an archive is dark
    interval: 1m
    input_series:
      - { series: 'segline_camera_ratio_bucket{line="dim",kind="live",figure="brightness",le="0.7"}', values: 0x30 }
      - {
          series: 'segline_camera_ratio_bucket{line="dim",kind="live",figure="brightness",le="0.75"}',
          values: 0+100x30,
        }
      - {
          series: 'segline_camera_ratio_bucket{line="dim",kind="live",figure="brightness",le="+Inf"}',
          values: 0+100x30,
        }
      - { series: 'segline_camera_ratio_count{line="dim",kind="live",figure="brightness"}', values: 0+100x30 }
      - { series: 'segline_camera_ratio_bucket{line="slow",kind="live",figure="sharpness",le="0.5"}', values: 0x30 }
      - { series: 'segline_camera_ratio_bucket{line="slow",kind="live",figure="sharpness",le="0.6"}', values: 0+3x30 }
      - { series: 'segline_camera_ratio_bucket{line="slow",kind="live",figure="sharpness",le="+Inf"}', values: 0+3x30 }
      - { series: 'segline_camera_ratio_count{line="slow",kind="live",figure="sharpness"}', values: 0+3x30 }
      - { series: 'segline_camera_ratio_bucket{line="dirty",kind="live",figure="noise",le="2"}', values: 0x30 }
      - { series: 'segline_camera_ratio_bucket{line="dirty",kind="live",figure="noise",le="4"}', values: 0+100x30 }
      - { series: 'segline_camera_ratio_bucket{line="dirty",kind="live",figure="noise",le="+Inf"}', values: 0+100x30 }
      - { series: 'segline_camera_ratio_count{line="dirty",kind="live",figure="noise"}', values: 0+100x30 }
      - { series: 'segline_camera_ratio_bucket{line="well",kind="live",figure="brightness",le="0.98"}', values: 0x30 }
      - { series: 'segline_camera_ratio_bucket{line="well",kind="live",figure="brightness",le="1"}', values: 0+100x30 }
      - {
          series: 'segline_camera_ratio_bucket{line="well",kind="live",figure="brightness",le="+Inf"}',
          values: 0+100x30,
        }
      - { series: 'segline_camera_ratio_count{line="well",kind="live",figure="brightness"}', values: 0+100x30 }
      - { series: 'segline_camera_ratio_bucket{line="old",kind="archive",figure="brightness",le="0.5"}', values: 0x30 }
      - {
          series: 'segline_camera_ratio_bucket{line="old",kind="archive",figure="brightness",le="0.6"}',
          values: 0+100x30,
        }
      - {
          series: 'segline_camera_ratio_bucket{line="old",kind="archive",figure="brightness",le="+Inf"}',
          values: 0+100x30,
        }
      - { series: 'segline_camera_ratio_count{line="old",kind="archive",figure="brightness"}', values: 0+100x30 }
    promql_expr_test:
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - { labels: '{alertname="SeglineLightDrifted",line="dim"}', value: 1 }
          - { labels: '{alertname="SeglinePictureBlurred",line="slow"}', value: 1 }
          - { labels: '{alertname="SeglinePictureChanged",line="dirty"}', value: 1 }
