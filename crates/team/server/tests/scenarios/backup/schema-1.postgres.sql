INSERT INTO attachments VALUES
    ('default', 'photo', '{"id":"photo","name":"photo.jpg","media_type":"image/jpeg","size":6,"sha256":"f7ac140d99dca047f7409602b566dfa28c93be1abed8ccffe8c84b3abe713671"}', decode('ffd8ff000127', 'hex'));
INSERT INTO search (tenant, conversation, number, terms) VALUES
    ('default', 'shop', 1, array_to_tsvector(string_to_array('dev it jpg migration photo plan s the 库 库迁 据 据库 数 数据 移 迁 迁移', ' '))),
    ('default', 'shop', 2, array_to_tsvector(string_to_array('1 assigned check is owner plan reviewer task the', ' '))),
    ('default', 'shop', 3, array_to_tsvector(string_to_array('planned', ' '))),
    ('default', 'shop', 4, array_to_tsvector(string_to_array('doctor failed it nothing of reviewer run said the turn', ' '))),
    ('default', 'shop', 5, array_to_tsvector(string_to_array('ahead dev go', ' ')));
