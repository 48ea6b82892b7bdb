# A referer in or under one of these is internal.
domains: [mediawiki.org, wikibooks.org, wikidata.org, wikimedia.org, wikimediafoundation.org, wikinews.org,
  wikipedia.org, wikiquote.org, wikisource.org, wikiversity.org, wikivoyage.org, wiktionary.org]

# The values of ip_provenance. The narrowest network wins.
networks:
  wikimedia_labs: [172.16.0.0/17, 172.16.128.0/17, 185.15.56.0/25, 185.15.57.0/29, 185.15.57.16/29,
    "2a02:ec80:a000::/56", "2a02:ec80:a100::/56"]
  wikimedia: [10.0.0.0/8, 91.198.174.0/24, 103.102.166.0/24, 185.15.56.0/24, 198.35.26.0/23, 208.80.152.0/22,
    "2001:df2:e500::/48", "2620:0:860::/46", "2a02:ec80::/32"]

# How the agents of the wikis' own robots begin. ? stands for any one character.
spiders: [goo wikipedia, MediaWiki, nodemw, WikiDemo, "User:", "User_talk:", "tools?wmflabs?org"]

# Labels of a host that name an edition of a site, and no project.
qualifiers: [m, mobile, wap, zero, www, download]

# The hosts that have pageviews.
wikis:
  # NAME.wikimedia.org, or NAME.EDITION.wikimedia.org. Two or three letters are a name too, except doc.
  names: [advisory, commons, foundation, incubator, meta, outreach, species, strategy, usability, wikimania, wikitech]
  editions: [m, mobile, wap, zero]
  # Any host in or under these domains, unless a label begins with a word in `except`.
  families:
    - domains: [wikibooks.org, wikinews.org, wikipedia.org, wikiquote.org, wikisource.org, wiktionary.org,
        wikiversity.org, wikivoyage.org]
      except: [www, donate, arbcom, sysop]
      lettered: true # Every label begins with a letter.
    - domains: [wikifunctions.org, wikidata.org, mediawiki.org, wikimediafoundation.org]
      except: [test, query]

# The first segments of a page's path.
folders: [wiki, w, view, v, sr, sr-ec, sr-el, zh, zh-cn, zh-hans, zh-hant, zh-hk, zh-mo, zh-my, zh-sg, zh-tw]

# The special pages that count as pageviews.
specials: [search, recentchanges, version, viewobject, allevents]

# The hosts whose front page is a portal.
portals: [www.wikimedia.org, www.wikipedia.org, www.wiktionary.org, www.wikiquote.org, www.wikibooks.org,
  www.wikinews.org, www.wikiversity.org, www.wikivoyage.org]
