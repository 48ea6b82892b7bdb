# User agents of robots. ASCII case is ignored. In `begins`, ? stands for any one character.
contains: [bot, spider, http, WordPress, AppEngine, AppleDictionaryService, Python-urllib, python-requests,
  facebook, yahoo, RockPeaks, PhantomJS]
begins: [Java/, curl, PHP/, Faraday, Ruby, .NET, Python, Apache, Scrapy, PycURL, libwww, Zend, wget, Twisted,
  com.eusoft, Lagotto, Peggo, Recuweb, Magnus, MLD, Jakarta, find-link, J. River, projectplan9, ADmantX, LWP,
  iNaturalist, FSResearchIt, livedoor, Microsoft Monitoring, github, Blackboard Safeassign, Damn Small XSS,
  MeetingRoomApp]
