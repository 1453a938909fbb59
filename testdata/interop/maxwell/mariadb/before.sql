-- Run before Maxwell starts, and kept out of the binlog. Maxwell learns of these tables from the server.
CREATE DATABASE shop;
CREATE TABLE shop.older (id int PRIMARY KEY, j json, plain longtext, checked text CHECK (json_valid(checked)), other longtext CHECK (json_valid(j)));
CREATE TABLE mysql.ha_health_check (id bigint, type char(1) PRIMARY KEY);
CREATE TABLE mysql.rds_heartbeat2 (id int PRIMARY KEY, value bigint);
