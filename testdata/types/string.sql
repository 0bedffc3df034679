-- Positions count characters; char(n) ignores its padding.
SELECT substr('héllo', 0, 3), lpad('é', 4, 'xy'), split_part('a,b,c', ',', -1), 'a'::char(3) = 'a ', 'x' || true, concat(true, NULL, 1);
----
substr:text|lpad:text|split_part:text|?column?:bool|?column?:text|concat:text
hé|xyxé|c|t|xtrue|t1

SELECT format('%-4s|%I|%L', 'a', 'select', NULL), encode('\x00ff', 'base64'), md5('');
----
format:text|encode:text|md5:text
"a   |\"select\"|NULL"|AP8=|d41d8cd98f00b204e9800998ecf8427e

SELECT repeat('ab', 1000000000);
----
ERROR 54000: requested length too large
