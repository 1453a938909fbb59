/*!40101 SET NAMES binary*/;
CREATE TABLE `latest`(
`id` int
)ENGINE=MyISAM;
