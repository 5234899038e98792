# alerts.test.yml has each alert firing and silent: promtool test rules alerts.test.yml
groups:
  - name: segline-flow
    rules:
      - alert: SeglineLineStalled
        expr: |
          max by (line) (segline_backlog_oldest_seconds) > 60
          unless sum by (line) (rate(segline_frames_total[2m])) > 0
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: Frames of the line {{ $labels.line }} are waiting, and none has ended for 2 minutes.
          action: Ask /healthz of the feed and of a worker, which names what they wait for. Check that the store has room.

      - alert: SeglineQueueStalled
        expr: max(segline_queue_oldest_seconds{kind="archive"}) > 60 unless sum(rate(segline_frames_total[10m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: An archive's frames are in the queue, and no frame has ended for 10 minutes.
          action: Ask /healthz of a worker, which names what it waits for. Check that the store has room.

      # It renews itself, so a feed is remembered until its address serves another line. Name the lines that you retire
      # in the matcher, as in line!~"old|trial".
      - record: instance:segline_feed:known
        expr: |
          group by (instance, line) (segline_backlog_frames)
          or (last_over_time(instance:segline_feed:known{line!~""}[7d]) unless on (instance) segline_backlog_frames)

      - alert: SeglineFeedGone
        expr: group by (line) (instance:segline_feed:known) unless on (line) segline_backlog_frames
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The feed of the line {{ $labels.line }} has stopped answering.
          action: Read the end of its log, and start it again or resume its run. It takes up the frames that arrived meanwhile.

      # A busy line always has a few young messages on their way.
      - alert: SeglineMessagesOwed
        expr: |
          max by (line, receiver) (segline_messages_owed) > 0
          unless max by (line, receiver) (segline_messages_oldest_seconds) < 10
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The line {{ $labels.line }} owes {{ $value }} messages to its {{ $labels.receiver }} receiver.
          action: Ask /healthz of the feed, which quotes the refusal. Check that the sorter runs, and subscribes to the right topic.

      - alert: SeglineBacklogGrowing
        expr: |
          max by (line) (deriv(segline_backlog_frames[5m])) > 0
          and max by (line) (segline_backlog_oldest_seconds) > 30
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Frames of the line {{ $labels.line }} arrive faster than they are segmented.
          action: Add workers if the pools are busy. If they are not, look for a slow read or publish in the time by stage.

      - alert: SeglineNoWorkers
        expr: max(segline_queue_workers) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No worker is on the queue.
          action: Start "segline worker", of the producers' version and with their --redis and --queue.

      - alert: SeglineQueueUnseen
        expr: max(segline_queue_up) == 0 or max(up{job="monitor"}) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Redis or the monitor does not answer, so the queue is not watched.
          action: Start whichever is down. Producers send again what Redis has lost.

  - name: segline-results
    rules:
      - record: line:segline_segmented:increase10m
        expr: sum by (line) (increase(segline_criterion_count[10m]))

      # What is usual for a line is its own last three hours, up to the ten minutes that are judged.
      - record: line:segline_salient_share:usual
        expr: |
          sum by (line) (increase(segline_salient_frames_total[3h] offset 10m))
          / (sum by (line) (increase(segline_criterion_count[3h] offset 10m)) >= 100)

      # A line that tracks is judged by its items, since its objects are only views of them.
      - record: line:segline_goods:increase10m
        expr: sum by (line) (increase(segline_items_total[10m])) or sum by (line) (increase(segline_objects_total[10m]))

      - record: line:segline_reject_share:ratio10m
        expr: |
          (
            sum by (line) (increase(segline_items_total{verdict="reject"}[10m]))
            or sum by (line) (increase(segline_objects_total{verdict="reject"}[10m]))
          ) / (line:segline_goods:increase10m >= 20)

      - record: line:segline_reject_share:usual
        expr: |
          (
            sum by (line) (increase(segline_items_total{verdict="reject"}[3h] offset 10m))
            or sum by (line) (increase(segline_objects_total{verdict="reject"}[3h] offset 10m))
          ) / ((
            sum by (line) (increase(segline_items_total[3h] offset 10m))
            or sum by (line) (increase(segline_objects_total[3h] offset 10m))
          ) >= 100)

      - alert: SeglineFramesFailing
        expr: |
          (sum by (line) (increase(segline_frames_total{status=~"failed|expired"}[10m])) >= 3)
          / sum by (line) (increase(segline_frames_total[10m])) > 0.02
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: Over 2% of the frames of the line {{ $labels.line }} fail or expire.
          action: Open the run on the page, which groups them by cause. Mend that, then use "segline runs retry".

      # Four standard errors keep chance from firing it on a slow line, and three points keep trifles from it on a fast one.
      - alert: SeglineSalientRose
        expr: |
          sum by (line) (increase(segline_salient_frames_total[10m])) / (line:segline_segmented:increase10m >= 20)
          > line:segline_salient_share:usual + 0.03 + 4 * sqrt(
            line:segline_salient_share:usual * (1 - line:segline_salient_share:usual) / line:segline_segmented:increase10m
          )
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: More frames of the line {{ $labels.line }} have salient regions than usual.
          action: Sort the run by salient area on the page. A mark in the same place in every frame is dirt on the lens; else check the lot.

      # A line with no history yet, or one that has rejected most for hours, is held to a half instead.
      - alert: SeglineRejectRateHigh
        expr: |
          line:segline_reject_share:ratio10m > (
            line:segline_reject_share:usual + 0.03 + 4 * sqrt(
              line:segline_reject_share:usual * (1 - line:segline_reject_share:usual) / line:segline_goods:increase10m
            ) < 0.5
            or 0 * line:segline_goods:increase10m + 0.5
          )
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The line {{ $labels.line }} rejects {{ $value | humanizePercentage }} of its goods, which is more than usual or over a half.
          action: Look at the rejects on the page. With no alert about the camera, it is the lot, or a model for other goods.

      # Where 15 rejects are due, chance gives under a fifth of them once in 25,000 times.
      - alert: SeglineRejectRateCollapsed
        expr: |
          line:segline_reject_share:ratio10m < line:segline_reject_share:usual / 5
          and line:segline_reject_share:usual * line:segline_goods:increase10m >= 15
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The line {{ $labels.line }} rejects only {{ $value | humanizePercentage }} of its goods, under a fifth of the usual.
          action: Put a faulty piece on the belt. If it passes, check the lens, the focus and the lamps, and then the last switch of the model or its limit.

  - name: segline-camera
    rules:
      # A slow line needs longer to show enough frames.
      - record: line:segline_camera_ratio:median
        expr: |
          histogram_quantile(0.5, sum by (le, line, figure) (rate(segline_camera_ratio_bucket{kind="live"}[2m])))
          and sum by (line, figure) (increase(segline_camera_ratio_count{kind="live"}[2m])) >= 20
          or
          histogram_quantile(0.5, sum by (le, line, figure) (rate(segline_camera_ratio_bucket{kind="live"}[15m])))
          and sum by (line, figure) (increase(segline_camera_ratio_count{kind="live"}[15m])) >= 20

      - alert: SeglineFramesUnfit
        expr: |
          (sum by (line, check) (increase(segline_unfit_frames_total{kind="live"}[5m])) >= 3)
          / on (line) group_left sum by (line) (increase(segline_frames_total{kind="live"}[5m])) > 0.05
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: "{{ $value | humanizePercentage }} of the frames of the line {{ $labels.line }} cannot be judged, and are rejected."
          action: Check the {{ $labels.check }}. The page and /healthz of the feed give the cause.

      # The bounds are those of /healthz and the page, in src/shared/contracts/camera.ts. Tighter ones take an
      # idle belt or a bad lot for a fault of the camera: `npm run bench -- drift` measures both sides.
      - alert: SeglineLightDrifted
        expr: |
          line:segline_camera_ratio:median{figure="brightness"} < 0.75
          or line:segline_camera_ratio:median{figure="brightness"} > 1.3
          or line:segline_camera_ratio:median{figure="colourBalance"} < 0.95
          or line:segline_camera_ratio:median{figure="colourBalance"} > 1.05
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: &drift On the line {{ $labels.line }}, {{ $labels.figure }} is {{ $value | humanizePercentage }} of what was taught.
          action: Check the lamps, the exposure and the white balance. If the sharpness has fallen too, clean the lens.

      - alert: SeglinePictureBlurred
        expr: line:segline_camera_ratio:median{figure="sharpness"} < 0.75
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: *drift
          action: Clean the lens, and check the focus.

      - alert: SeglinePictureChanged
        expr: |
          line:segline_camera_ratio:median{figure="noise"} > 1.5
          or line:segline_camera_ratio:median{figure="size"} < 0.85
          or line:segline_camera_ratio:median{figure="size"} > 1.15
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: *drift
          action: For noise, clean the belt, and check the camera's gain and compression. For size, check its distance, zoom and resolution.
