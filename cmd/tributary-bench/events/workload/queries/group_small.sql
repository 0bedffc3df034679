SELECT kind, device, count(*), sum(duration), avg(load_time), sum(revenue) FROM events GROUP BY kind, device ORDER BY kind, device;
