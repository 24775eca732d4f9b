"""A synthetic file in the format of DBLP's dump."""

DUMP = b"""<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE dblp SYSTEM "dblp.dtd">
<dblp>
<article key="journals/heath/LinM24"><author>Mei Lin 0001</author>
<author>J&uuml;rgen M&ouml;ller</author><title>On <i>moss</i> graphs.</title><year>2024</year>
</article><inproceedings key="conf/heath/Lin23"><author>Mei Lin 0002</author>
<title>Fern spores.</title><year>2023</year><crossref>conf/heath/2023</crossref></inproceedings>
<inproceedings key="conf/heath/M23"><author>J. K. M&ouml;ller</author><author>Mei Lin</author>
<author>Tam Oakes</author><title>Sedge roots.</title><year>2023</year></inproceedings>
<proceedings key="conf/heath/2023"><editor>J&uuml;rgen M&ouml;ller</editor>
<title>Symposium on Heaths</title><year>2023</year></proceedings>
<www key="homepages/1/1"><author>Mei Lin 0001</author><title>Home Page</title>
<note type="affiliation">North Lab</note></www>
<www key="homepages/2/2"><author>Mei Lin 0002</author><title>Home Page</title>
<note type="affiliation">South Lab, Peru</note></www>
<www key="homepages/l/MeiLin" publtype="disambiguation"><author>Mei Lin</author>
<title>Home Page</title></www>
<www key="homepages/3/3"><author>J&uuml;rgen M&ouml;ller</author><author>J. K. M&ouml;ller</author>
<title>Home Page</title></www>
<www key="homepages/4/4"><author>Tam Oakes</author><title>Home Page</title>
<note type="affiliation">Larch University</note></www>
</dblp>
"""
