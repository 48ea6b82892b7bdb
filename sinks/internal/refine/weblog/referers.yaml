# Referers that have a name. The first that matches wins.
# A token begins the domain or follows one of its dots. Anything may come after it, unless it has one of these:
#   <cc>        a country's ending, such as de or co.uk, and then / or the end of the referer
#   <any>       any one character
#   <end>       no letter, digit or dot comes next
#   <searched>  the query string says that the page was reached from a search
#   <search>    alone: the domain has "search" or "suche" in it, but not as in "research"
- class: external (AI chatbot)
  sites:
    - {name: ChatGPT, tokens: [chatgpt.com]}
    - {name: Claude, tokens: [claude.ai]}
    - {name: Copilot, tokens: [copilot.microsoft.com]}
    - {name: Gemini, tokens: [gemini.google.com, deepmind.google]}
    - {name: Grok, tokens: [grok.com]}
    - {name: Perplexity, tokens: [perplexity.ai]}
- class: external (search engine)
  sites:
    - {name: AOL, tokens: [search.aol.]}
    - {name: Ask, tokens: [ask.com]}
    - {name: AU, tokens: [search.auone.jp]}
    - {name: Baidu, tokens: [baidu.com]}
    - {name: Bing, tokens: [bing.com]}
    - {name: Brave, tokens: [search.brave.com]}
    - {name: Coc Coc, tokens: [coccoc.com]}
    - {name: Daum, tokens: [search.daum.net]}
    - {name: DuckDuckGo, tokens: [duckduckgo.com, duckduckgo.mobile<any>android]}
    - {name: Docomo, tokens: [docomo.ne.jp]}
    - {name: Ecosia, tokens: [ecosia.org, ecosia.android]}
    - {name: Google, tokens: [google.<cc>, google.android, google.earth]}
    - {name: Google Translate, tokens: [translate.googleusercontent.<searched>]}
    - {name: Kagi, tokens: [kagi.com]}
    - {name: Lilo, tokens: [lilo.org, lilo.mobile<any>android]}
    - {name: MyWay, tokens: [search.myway.com]}
    - {name: Naver, tokens: [search.naver.com]}
    - {name: Petal, tokens: [petalsearch.com]}
    - {name: Qwant, tokens: [qwant.com, qwant.liberty]}
    - {name: Rakuten, tokens: [rakuten.<cc>]}
    - {name: Seznam, tokens: [seznam.cz, seznam.sbrowser, seznam.mapy]}
    - {name: Startpage, tokens: [startpage.<cc>, ixquick.<cc>]}
    - {name: VK, tokens: [go.mail.ru]}
    - {name: Yahoo, tokens: [search.yahoo.]}
    - {name: Yandex, tokens: [ya.ru, yandex.<cc>, yandex.browser, yandex.searchplugin, yandex.searchapp, yandex.translate]}
    - {name: Predicted Other, tokens: [<search>]}
- class: external (media sites)
  sites:
    - {name: Bluesky, tokens: [bsky.app]}
    - {name: Coursera, tokens: [coursera.org, coursera.com]}
    - {name: Discord, tokens: [discord.com]}
    - {name: Facebook, tokens: [facebook.co, messenger.com]}
    - {name: Github, tokens: [github.com]}
    - {name: Instagram, tokens: [ig.me, instagram.com, cdninstagram.com]}
    - {name: LinkedIn, tokens: [linkedin.com, linkedin.android, lnkd.in]}
    - {name: Medium, tokens: [medium.com]}
    - {name: Pinterest, tokens: [pin.it, pinimg.com, pinterest]}
    - {name: Quora, tokens: [quora.com, quoracdn.net]}
    - {name: Reddit, tokens: [reddit.com, redd.it, com.reddit]}
    - {name: Stackoverflow, tokens: [stackexchange.com, stackapps.com, askubuntu.com, blogoverflow.com, stackoverflow.com, mathoverflow.net]}
    - {name: Steam, tokens: [steam.com]}
    - {name: Threads, tokens: [threads.com]}
    - {name: Tiktok, tokens: [tiktok.com]}
    - {name: Twitch, tokens: [twitch.tv]}
    - {name: Twitter, tokens: [x.com, t.co<end>, twitter.com, twimg.com, twttr.com, twitter.android, twimg.android, twttr.android]}
    - {name: Ycombinator, tokens: [startupschool.org, ycombinator.com]}
    - {name: Youtube, tokens: [youtube.com, googlevideo.com, ytimg.com, youtu.be]}
