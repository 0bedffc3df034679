SELECT device, percentile_cont(0.5) WITHIN GROUP (ORDER BY load_time), percentile_cont(0.99) WITHIN GROUP (ORDER BY load_time),
    percentile_disc(0.9) WITHIN GROUP (ORDER BY duration)
FROM events GROUP BY device ORDER BY device;
