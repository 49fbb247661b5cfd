set time zone 'Europe/Oslo';

-- The hours cross the change to summer time, and the days cross the ends of months.
create temporary view sales as
select id, nullif(id % 4, 3) store, double(nullif(id * 37 % 11, 5)) / 2 price, decimal(id * 7 % 13) * 0.25 tax,
       if(id % 17 = 0, null, timestamp_seconds(1711670400 + id * 6300)) at,
       date_add(date '2024-01-25', int(id * 5 % 83)) day, if(id % 9 = 0, null, concat('sale ', id)) note
from range(0, 60, 1, 3);

create temporary view refunds as select id % 3 + 1 store, id amount from range(0, 9, 1, 2);

-- name: rows
select id, members(id) over (partition by store order by id rows between 2 preceding and 1 following) near,
       members(id) over (partition by store order by id rows between 3 following and unbounded following) ahead,
       middle(price) over (partition by store) whole, rank() over (partition by store order by id) place
from sales;

-- name: peers
select id, members(id) over (partition by store order by price desc, tax nulls last) so_far,
       members(id) over (order by note is null range between current row and unbounded following) rest
from sales;

-- name: numbers
select id, members(id) over (partition by store order by price range between 1.5 preceding and 0.5 preceding) cheaper,
       members(id) over (order by tax desc nulls first range between 0.25 preceding and current row) taxed,
       members(id) over (partition by price order by id range between unbounded preceding and 11 following) early
from sales;

-- name: times
select id, members(id) over (order by at range between interval 1 day preceding and interval 1 day following) daily,
       members(id) over (partition by store order by day range between 6 preceding and current row) weekly,
       members(id) over (order by day range between interval 1 month preceding and current row) monthly
from sales;

-- name: week
select id, members(id) over (order by day range between 6 preceding and current row) week from sales;

-- name: mixed
select store, middle(price) + max(price) total, count(distinct day) days from sales group by store;

-- name: cogroup
select * from reconcile(table(sales) partition by store, table(refunds) partition by store);

-- name: variant
select wrapped(parse_json(to_json(struct(id, note)))) wrapped from sales;

-- name: constants
select * from words('a,b c', separator => ',');

-- name: lateral
select id, position, word from sales, lateral words(note);

-- name: outer
select id, word from sales left join lateral words(note) where id < 2;

-- name: terminate
select * from range(0, 6, 1, 2), lateral seen(id);

-- name: partitions
select * from path(table(sales) partition by (store, id % 3) order by (id desc), '>');

-- name: single
select * from path(separator => ' ', row => table(select id, price from sales) with single partition order by (price, id));

-- name: analyze
select * from latest(table(sales), 'sale', 2);

-- name: filtered
select id, explode(array(doubled(price), 0)) amount from sales where doubled(price) > 7;

-- name: joined
select a.id, b.amount from sales a join refunds b on twice(a.price) = b.amount and a.store = b.store
where a.id in (select id from sales where twice(price) < 9);

-- name: nested
select twice(double(store)) key, doubled(middle(twice(price))) middle from sales group by twice(double(store));

-- name: correlated
select amount, (select middle(price) from sales where store = refunds.store) middle from refunds;

-- name: over
select id, doubled(middle(twice(price)) over (partition by store order by id rows 1 preceding)) recent from sales;

-- name: itself
with paths as (select * from path(table(select id, store from sales) partition by store order by (id), ' '))
select a.path, b.columns from paths a join paths b on length(a.path) <= length(b.path);

-- name: chained
select word, position from path(table(sales) partition by store order by (id), ' ') p, lateral words(trim(p.path));
