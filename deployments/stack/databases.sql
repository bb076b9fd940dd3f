-- Run by psql once, when Postgres's volume is new. Neither program is a superuser, nor sees the other's data.
\getenv rebalancer_password REBALANCER_PASSWORD
\getenv prefect_password PREFECT_DATABASE_PASSWORD

-- CREATEROLE is for `rebalancer grant-reader`.
CREATE ROLE rebalancer LOGIN CREATEROLE PASSWORD :'rebalancer_password';
CREATE ROLE prefect LOGIN PASSWORD :'prefect_password';
CREATE DATABASE rebalancer OWNER rebalancer;
CREATE DATABASE prefect OWNER prefect;
REVOKE ALL ON DATABASE postgres, rebalancer, prefect FROM PUBLIC;
